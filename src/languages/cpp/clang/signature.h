// Tells from the tokens before a "{" what it opens. There is no name lookup, so that missing
// headers do no harm.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include <clang/Basic/TokenKinds.h>

namespace assertcat::cpp {

// After macro expansion.
struct CodeToken {
  clang::tok::TokenKind kind = clang::tok::unknown;
  std::string_view word;  // of an identifier or keyword
};

struct Signature {
  enum class Kind { kNamespace, kClass, kFunction, kInitializer };

  Kind kind = Kind::kInitializer;
  std::string name;            // a constructor's also for a brace among its member initializers
  std::string_view qualifier;  // the A of "A::name"
  // Indexes of tokens: of its "template <...>" lines, and of a function's "A::B::name".
  size_t templates_start = 0;
  size_t templates_end = 0;
  size_t qualifier_start = 0;
  size_t name_start = 0;
  bool is_template = false;
  bool is_friend = false;
  bool is_bare = false;  // a function with no return type: a constructor, or an unknown macro
};

[[nodiscard]] Signature read_signature(std::span<const CodeToken> tokens);

}  // namespace assertcat::cpp
