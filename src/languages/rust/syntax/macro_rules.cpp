#include "languages/rust/syntax/macro_rules.h"

#include <utility>

#include <llvm/ADT/StringSwitch.h>

namespace assertcat::rust {
namespace {

using enum Fragment;

// What a variable matched: tokens, or in a repetition one capture for each turn.
struct Capture {
  StringRef name;
  Tokens tokens;
  Fragment fragment = kNone;  // kNone in a repetition
  std::vector<Capture> turns;
};

using Captures = std::vector<Capture>;

// `$( body ) separator operator`
struct Repetition {
  Tokens body;
  const Token* separator = nullptr;
  size_t least = 0;
  size_t most = SIZE_MAX;
};

// The cursor is just after the dollar sign.
Repetition take_repetition(Cursor& cursor) {
  Repetition repetition{.body = cursor.next().inside()};
  if (!cursor.peek().is_any({"*", "+", "?"})) repetition.separator = &cursor.next();
  if (cursor.peek().is("+")) repetition.least = 1;
  if (cursor.next().is("?")) repetition.most = 1;
  return repetition;
}

std::vector<StringRef> variables_in(Tokens tokens) {
  std::vector<StringRef> names;
  for (size_t index = 1; index < tokens.size(); ++index) {
    if (tokens[index - 1].is("$") && tokens[index].is_word()) names.push_back(tokens[index].text());
  }
  return names;
}

Fragment fragment_named(StringRef name) {
  return llvm::StringSwitch<Fragment>(name)
      .Case("block", kBlock)
      .Cases("expr", "expr_2021", kExpression)
      .Case("ident", kIdentifier)
      .Case("item", kItem)
      .Case("lifetime", kLifetime)
      .Case("literal", kLiteral)
      .Case("meta", kMeta)
      .Case("pat", kPattern)
      .Case("pat_param", kPatternParameter)
      .Case("path", kPath)
      .Case("stmt", kStatement)
      .Case("tt", kTokenTree)
      .Case("ty", kType)
      .Case("vis", kVisibility)
      .Default(kNone);
}

// The place in a token such as `>>` where a type ends, as `Vec<u8>` does in `Box<Vec<u8>>`.
struct Split {
  const Token* token = nullptr;
  uint32_t size = 0;
};

Split split_after_type(Cursor cursor) {
  for (uint32_t depth = 0; !cursor.done();) {
    const Token& token = cursor.next_piece()[0];
    if (token.fragment != kNone) continue;
    const auto closers =
        static_cast<uint32_t>(token.text().size() - token.text().ltrim('>').size());
    if (token.is_any({";", "=>"}) ||
        (depth == 0 && (closers > 0 || token.is_any({",", "=", ":", "|"}))))
      break;
    if (closers >= depth && closers > 0 && token.size > depth) return {&token, depth};
    if (token.is_any({"<", "<<"})) depth += token.size;
    depth -= closers;
  }
  return {};
}

std::vector<Token> with_split(Tokens tokens, Split split) {
  const size_t index = split.token - tokens.begin();
  std::vector<Token> result(tokens.begin(), tokens.end());
  for (size_t before = 0; before < index; ++before) {
    if (before + tokens[before].tree_size() > index) ++result[before].inner;
  }
  result[index].begin += split.size;
  result[index].size -= split.size;
  result.insert(result.begin() + (split.token - tokens.begin()), *split.token)->size = split.size;
  return result;
}

// Whether the pattern starts with an attribute that a doc comment may be, as `#[$name:meta]`. One
// that only hands `$($rest:tt)*` on does not count: the rest means the same without the comment.
bool takes_doc_comment(Cursor pattern) {
  if (!pattern.take("#") || !Cursor(pattern.next().inside()).peek().is_any({"$", "doc"}))
    return false;
  const Tokens repeated = pattern.take("$") ? pattern.peek().inside() : Tokens();
  return repeated.empty() || !repeated.back().is("tt");
}

class Matcher {
 public:
  // The captures of a match that counts comments lack those.
  enum class Comments { kIgnored, kCounted };

  Matcher(Grammar& grammar, Budget& budget, IsDocumented is_documented, Comments comments)
      : grammar_(grammar), budget_(budget), is_documented_(is_documented), comments_(comments) {}

  // After a failure: what to try it again with.
  [[nodiscard]] bool has_split() const { return split_.token != nullptr; }
  Split take_split() { return std::exchange(split_, {}); }
  [[nodiscard]] bool has_ignored_comment() const { return has_ignored_comment_; }

  bool match_all(Tokens pattern, Tokens input, Captures& captures) {
    Cursor cursor(input);
    return match(Cursor(pattern), cursor, Extent::kAll, captures);
  }

 private:
  enum class Extent { kAll, kStart };

  static bool take_same(const Token& wanted, Cursor& input) {
    return input.peek().fragment == kNone && input.take(wanted.text());
  }

  bool matches_comment(Cursor pattern, Cursor input) {
    if (!takes_doc_comment(pattern) || input.done() || input.peek().is("#") ||
        !is_documented_(input.peek()))
      return false;
    has_ignored_comment_ = comments_ == Comments::kIgnored;
    return comments_ == Comments::kCounted;
  }

  bool match(Cursor pattern, Cursor& input, Extent extent, Captures& captures) {
    while (!pattern.done()) {
      if (!budget_.spend(1)) return false;
      if (matches_comment(pattern, input)) {
        pattern.skip(1 + pattern.peek_second().tree_size());
        continue;
      }
      const Token& wanted = pattern.next();
      if (wanted.is("$") && pattern.peek().is_group('(')) {
        Repetition repetition = take_repetition(pattern);
        if (matches_comment(Cursor(repetition.body), input)) repetition.least = 0;
        return match_repetition(repetition, pattern, input, extent, captures);
      }
      if (wanted.is("$") && pattern.peek_second().is(":")) {
        if (!match_variable(pattern, input, captures)) return false;
      } else if (wanted.is_group()) {
        const Token& given = input.next();
        if (given.fragment != kNone || !given.is_group(*wanted.begin) ||
            !match_all(wanted.inside(), given.inside(), captures)) {
          return false;
        }
      } else if (!take_same(wanted, input)) {
        return false;
      }
    }
    return extent == Extent::kStart || input.done();
  }

  bool match_variable(Cursor& pattern, Cursor& input, Captures& captures) {
    const StringRef name = pattern.next().text();
    pattern.next();
    const Fragment fragment = fragment_named(pattern.next().text());
    if (fragment == kNone) return false;
    if ((fragment == kType || fragment == kPath) && split_.token == nullptr)
      split_ = split_after_type(input);
    const std::optional<size_t> size = grammar_.fragment_size(fragment, input.rest());
    if (size) captures.push_back({name, input.skip(*size), fragment});
    return size.has_value();
  }

  // Takes all the turns that it can, then gives them back until the rest of the pattern matches.
  bool match_repetition(const Repetition& repetition, Cursor rest, Cursor& input, Extent extent,
                        Captures& captures) {
    std::vector<Captures> turns;
    std::vector<Cursor> ends = {input};
    while (turns.size() < repetition.most) {
      Cursor cursor = ends.back();
      Captures turn;
      const bool needs_separator = !turns.empty() && repetition.separator != nullptr;
      if ((needs_separator && !take_same(*repetition.separator, cursor)) ||
          !match(Cursor(repetition.body), cursor, Extent::kStart, turn) ||
          cursor.since(ends.back()).empty()) {
        break;
      }
      turns.push_back(std::move(turn));
      ends.push_back(cursor);
    }
    const size_t known = captures.size();
    for (; ends.size() > repetition.least && budget_.spend(1); ends.pop_back()) {
      input = ends.back();
      captures.resize(known);
      if (!match(rest, input, extent, captures)) continue;
      turns.resize(ends.size() - 1);
      for (const StringRef name : variables_in(repetition.body)) {
        Capture& repeated = captures.emplace_back(Capture{name});
        for (Captures& turn : turns) {
          budget_.spend(turn.size() / kScanPerToken);
          const auto found = std::ranges::find(turn, name, &Capture::name);
          if (found != turn.end()) repeated.turns.push_back(std::move(*found));
        }
      }
      return true;
    }
    return false;
  }

  static constexpr size_t kScanPerToken = 16;

  Grammar& grammar_;
  Budget& budget_;
  IsDocumented is_documented_;
  Comments comments_;
  bool has_ignored_comment_ = false;
  Split split_;
};

class Transcriber {
 public:
  using Visible = std::vector<const Capture*>;

  Transcriber(const MacroRules& macro, Budget& budget) : macro_(macro), budget_(budget) {}

  bool write(Tokens body, const Visible& visible) {
    for (Cursor cursor(body); !cursor.done();) {
      if (!budget_.spend(1)) return false;
      // A fragment that an outer macro put into this one's body holds no variable.
      if (cursor.peek().fragment != kNone) {
        if (!write_from_macro(cursor.next_piece())) return false;
        continue;
      }
      const Token& token = cursor.next();
      if (token.is("$") && cursor.peek().is_group('(')) {
        if (!write_repetition(take_repetition(cursor), visible)) return false;
      } else if (token.is("$") && cursor.peek().is("crate")) {
        write_from_macro(cursor.next());
        tokens_.back().type = Token::Type::kCrate;
        tokens_.back().inner = macro_.crate;
      } else if (const Capture* capture = token.is("$") ? find(visible, cursor.peek()) : nullptr) {
        cursor.next();
        if (!write_capture(*capture)) return false;
      } else {
        const size_t index = tokens_.size();
        write_from_macro(token);
        if (macro_.has_local_inner_macros && token.is_word() && cursor.peek().is("!")) {
          tokens_[index].inner = macro_.crate + 1;
        }
        if (!token.is_group()) continue;
        if (!write(token.inside(), visible)) return false;
        tokens_[index].inner = static_cast<uint32_t>(tokens_.size() - index - 1);
      }
    }
    return true;
  }

  std::vector<Token> result() && { return std::move(tokens_); }

 private:
  static const Capture* find(const Visible& visible, const Token& name) {
    const auto found =
        llvm::find_if(visible, [&](const Capture* capture) { return name.is(capture->name); });
    return found == visible.end() ? nullptr : *found;
  }

  bool write_from_macro(Tokens tokens) {
    for (const Token& token : tokens) tokens_.emplace_back(token).is_from_macro = true;
    return budget_.spend(tokens.size() - 1);
  }

  bool write_capture(const Capture& capture) {
    if (capture.fragment == kNone || !budget_.spend(capture.tokens.size())) return false;
    const size_t first = tokens_.size();
    llvm::append_range(tokens_, capture.tokens);
    if (!capture.tokens.empty() &&
        !llvm::is_contained({kTokenTree, kIdentifier, kLifetime}, capture.fragment)) {
      tokens_[first].fragment = capture.fragment;
      tokens_[first].fragment_size = static_cast<uint32_t>(capture.tokens.size());
    }
    return true;
  }

  bool write_repetition(const Repetition& repetition, const Visible& visible) {
    const std::vector<StringRef> names = variables_in(repetition.body);
    std::vector<size_t> repeated;
    for (size_t index = 0; index < visible.size(); ++index) {
      if (visible[index]->fragment == kNone && llvm::is_contained(names, visible[index]->name)) {
        repeated.push_back(index);
      }
    }
    if (repeated.empty()) return false;
    const size_t count = visible[repeated[0]]->turns.size();
    Visible inner = visible;
    for (size_t turn = 0; turn < count; ++turn) {
      for (const size_t index : repeated) {
        if (visible[index]->turns.size() != count) return false;
        inner[index] = &visible[index]->turns[turn];
      }
      if (turn > 0 && repetition.separator != nullptr) {
        if (repetition.separator->is_group() || repetition.separator->size == 0) return false;
        write_from_macro(*repetition.separator);
        tokens_.back().fragment = kNone;
      }
      if (!write(repetition.body, inner)) return false;
    }
    return true;
  }

  const MacroRules& macro_;
  Budget& budget_;
  std::vector<Token> tokens_;
};

}  // namespace

std::optional<std::vector<Token>> expand_rules(const MacroRules& macro, Tokens arguments,
                                               IsDocumented is_documented, Grammar& grammar,
                                               Budget& budget) {
  using enum Matcher::Comments;
  for (Cursor cursor(macro.rules); !cursor.done() && budget.spend(1); cursor.take(";")) {
    const Tokens pattern = cursor.next().inside();
    if (!cursor.take("=>")) break;
    const Tokens body = cursor.next().inside();
    Captures captures;
    Tokens input = arguments;
    std::vector<Token> split_input;
    Matcher matcher(grammar, budget, is_documented, kIgnored);
    bool matches = matcher.match_all(pattern, input, captures);
    while (!matches && matcher.has_split() && budget.spend(input.size())) {
      input = split_input = with_split(input, matcher.take_split());
      captures.clear();
      matches = matcher.match_all(pattern, input, captures);
    }
    if (!matches && matcher.has_ignored_comment() &&
        Matcher(grammar, budget, is_documented, kCounted).match_all(pattern, input, captures)) {
      break;
    }
    if (!matches) continue;
    Transcriber::Visible visible;
    for (const Capture& capture : captures) visible.push_back(&capture);
    Transcriber transcriber(macro, budget);
    if (!transcriber.write(body, visible)) break;
    return std::move(transcriber).result();
  }
  return std::nullopt;
}

}  // namespace assertcat::rust
