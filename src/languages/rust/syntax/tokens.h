// Rust as its macros see it: token trees. What a macro is given need not be valid syntax, so every
// later stage reads these, and asks the grammar only where a piece of syntax ends.
#pragma once

#include <cstdint>
#include <initializer_list>

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

namespace assertcat::rust {

using llvm::StringRef;

// What a macro's variable matches, as in `$condition:expr`.
enum class Fragment : uint8_t {
  kNone,
  kBlock,
  kExpression,
  kIdentifier,
  kItem,
  kLifetime,
  kLiteral,
  kMeta,
  kPath,
  kPattern,
  kPatternParameter,
  kStatement,
  kTokenTree,
  kType,
  kVisibility,
};

struct Token;

// Unlike its base, it may be discarded, as when a cursor only steps over tokens.
struct Tokens : llvm::ArrayRef<Token> {
  using ArrayRef::ArrayRef;
  Tokens(ArrayRef tokens) : ArrayRef(tokens) {}  // NOLINT(google-explicit-constructor)
};

// A group is followed by the tokens in it, and has no closing token. The text is always that of a
// source file, even in an expansion, so its address tells where it was written.
struct Token {
  enum class Type : uint8_t { kEnd, kWord, kLifetime, kLiteral, kPunctuation, kGroup, kCrate };

  // Of a group, as it is written in a file.
  enum class Contents : uint8_t { kAny, kNoWantedWord, kModuleOrMacro };

  const char* begin = "";
  uint32_t size = 0;
  // Of a group: the tokens in it. Of `$crate`: the crate's number. Of a macro's name that
  // `local_inner_macros` ties to a crate: that number plus one.
  uint32_t inner = 0;
  // A matched fragment stays one opaque piece for later macros. Its first token says so.
  uint32_t fragment_size = 0;
  Fragment fragment = Fragment::kNone;
  Type type = Type::kEnd;
  bool is_from_macro = false;  // copied from the body of a macro_rules
  Contents contents = Contents::kAny;

  [[nodiscard]] StringRef text() const { return {begin, size}; }
  [[nodiscard]] bool is(StringRef spelling) const { return text() == spelling; }
  [[nodiscard]] bool is_any(std::initializer_list<StringRef> spellings) const {
    return llvm::is_contained(spellings, text());
  }
  [[nodiscard]] bool is_word() const { return type == Type::kWord; }
  [[nodiscard]] bool is_group() const { return type == Type::kGroup; }
  [[nodiscard]] bool is_group(char opener) const { return is_group() && *begin == opener; }
  [[nodiscard]] Tokens inside() const { return {this + 1, is_group() ? inner : 0}; }
  [[nodiscard]] size_t tree_size() const { return 1 + inside().size(); }
  [[nodiscard]] size_t piece_size() const {
    return fragment == Fragment::kNone ? tree_size() : fragment_size;
  }
};

// Steps over whole trees. Past the last, it gives a token of type kEnd.
class Cursor {
 public:
  explicit Cursor(Tokens tokens) : rest_(tokens) {}

  [[nodiscard]] bool done() const { return rest_.empty(); }
  [[nodiscard]] Tokens rest() const { return rest_; }
  [[nodiscard]] Tokens since(Cursor start) const { return start.rest_.drop_back(rest_.size()); }
  [[nodiscard]] const Token& peek() const { return done() ? kEnd : rest_.front(); }
  [[nodiscard]] const Token& peek_second() const {
    Cursor ahead = *this;
    ahead.next();
    return ahead.peek();
  }

  const Token& next() {
    const Token& token = peek();
    skip(token.tree_size());
    return token;
  }
  Tokens next_piece() { return skip(peek().piece_size()); }
  Tokens skip(size_t count) {
    const Tokens skipped = rest_.take_front(count);
    rest_ = rest_.drop_front(skipped.size());
    return skipped;
  }
  bool take(StringRef spelling) { return peek().is(spelling) && !skip(1).empty(); }
  // Gives the pieces before `spelling`, and steps over that too.
  Tokens take_until(StringRef spelling) {
    const Cursor start = *this;
    while (!done() && !peek().is(spelling)) next_piece();
    const Tokens before = since(start);
    next();
    return before;
  }

 private:
  static constexpr Token kEnd{};
  Tokens rest_;
};

}  // namespace assertcat::rust
