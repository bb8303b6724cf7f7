#include "languages/rust/syntax/missing_pieces.h"

namespace assertcat::rust {
namespace {

using enum Token::Type;

// Something must follow these.
bool is_prefix_word(const Token& token) {
  return token.is_any({"as",     "async", "const", "dyn",    "else", "enum",  "extern",
                       "fn",     "for",   "if",    "impl",   "in",   "let",   "loop",
                       "match",  "mod",   "move",  "mut",    "pub",  "ref",   "static",
                       "struct", "trait", "type",  "unsafe", "use",  "where", "while"});
}

// What the token before leads one to expect.
enum class Next { kAnything, kOperand, kOperator };

// The tokens of one group, a statement at a time.
class Sequence {
 public:
  explicit Sequence(char opener) : opener_(opener) {}

  bool may_lack_piece(Tokens tokens) {
    for (Cursor cursor(tokens); !cursor.done();) {
      const Token& token = cursor.next();
      if (token.is("#")) {
        cursor.take("!");
        cursor.next();
        continue;
      }
      if (is_misplaced(token)) return true;
      if (token.is("!") && next_ == Next::kOperator) {
        if (cursor.peek().is_word()) cursor.next();  // the name of a macro_rules
        if (!cursor.peek().is_group()) return true;
        next_ = cursor.next().is_group('{') ? Next::kAnything : Next::kOperator;
        continue;
      }
      if (token.is_group() && Sequence(*token.begin).may_lack_piece(token.inside())) return true;
      step(token);
      last_ = &token;
    }
    return is_unfinished() || is_in_let_;
  }

 private:
  [[nodiscard]] bool is_unfinished() const { return next_ == Next::kOperand || needs_block_; }

  [[nodiscard]] bool is_first() const { return last_ == &kNothing || last_->is(";"); }

  [[nodiscard]] bool is_block_misplaced() const {
    if (is_in_guard_) return true;
    if (needs_block_) return next_ == Next::kOperand && !last_->is_any({"else", "unsafe"});
    return !is_in_signature_ && (last_->is("_") || last_->is_group('('));
  }

  [[nodiscard]] bool is_misplaced(const Token& token) const {
    if (token.type == kPunctuation) {
      if (token.is(";")) return is_unfinished() || opener_ == '(';
      if (token.is(",")) return next_ == Next::kOperand;
      return token.is_any({"=", ".", ":", "=>"}) && (is_first() || next_ == Next::kOperand);
    }
    if (token.is_group()) return token.is_group('{') && is_block_misplaced();
    if (token.is("mut") && opener_ == '{' && is_first()) return true;
    if (token.type == kLifetime) return false;
    const bool follows_value = next_ == Next::kOperator || (is_in_let_ && last_->is_group('{'));
    if (follows_value) return !token.is_any({"as", "else", "if", "in", "where"});
    return token.is("let") && next_ == Next::kOperand && !needs_block_;
  }

  void step(const Token& token) {
    if (token.is_word()) {
      step_over_word(token);
    } else if (token.type == kPunctuation) {
      step_over_punctuation(token);
    } else if (token.is_group('{')) {
      needs_block_ = is_in_signature_ = false;
      next_ = Next::kAnything;
    } else {
      const bool is_prefix = token.type == kLifetime || last_->is("pub");
      next_ = is_prefix ? Next::kAnything : Next::kOperator;
    }
  }

  void step_over_word(const Token& token) {
    if (!is_prefix_word(token)) {
      next_ = token.is_any({"return", "break"}) ? Next::kAnything : Next::kOperator;
      return;
    }
    is_in_let_ |= token.is("let") && !needs_block_;
    is_in_signature_ |= token.is("fn");
    is_in_guard_ |= token.is("if") && next_ == Next::kOperator;
    needs_block_ |= token.is_any({"if", "else", "for", "match", "while"});
    next_ = Next::kOperand;
  }

  void step_over_punctuation(const Token& token) {
    if (token.is(";")) is_in_let_ = has_angle_ = false;
    if (token.is("=>")) needs_block_ = is_in_guard_ = false;
    // Those braces were a pattern's.
    needs_block_ |= token.is("=") && last_->is_group('{') && !is_in_let_;
    has_angle_ |= token.is_any({"<", "<<"});
    const bool may_be_last = token.is_any({";", ",", ".."}) ||
                             (has_angle_ && token.is_any({">", ">>"})) ||
                             (token.is("*") && last_->is_any({"::", ","}));
    next_ = token.is("?") ? Next::kOperator : may_be_last ? Next::kAnything : Next::kOperand;
  }

  static constexpr Token kNothing{};

  char opener_;
  const Token* last_ = &kNothing;
  Next next_ = Next::kAnything;
  bool needs_block_ = false;
  bool is_in_guard_ = false;  // of an arm
  bool is_in_signature_ = false;
  bool is_in_let_ = false;
  bool has_angle_ = false;
};

}  // namespace

bool may_lack_piece(Tokens code) { return Sequence('{').may_lack_piece(code); }

}  // namespace assertcat::rust
