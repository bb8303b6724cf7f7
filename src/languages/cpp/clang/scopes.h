// Follows the braces of a preprocessed unit, to say which function and class a token is in, and
// whether a compiler is sure to instantiate it.
#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "languages/cpp/clang/signature.h"
#include "model/sdk.h"

namespace assertcat::cpp {

struct Enclosing {
  std::string_view function;
  std::string_view class_name;
  bool class_may_be_namespace = false;  // it is only known as a qualifier
  std::string_view unknown_macro;       // stands where the function's signature should
  bool in_inner_function = false;       // a lambda, or a member of a local class
  bool in_static_function = false;      // that no attribute keeps or runs
  bool in_template = false;
  bool in_if_constexpr = false;
  // In code that a compiler instantiates nothing for, or only if something uses it.
  LeftOut unused = LeftOut::kNo;
};

class Scopes {
 public:
  enum class Kind { kNamespace, kClass, kFunction, kLambda, kBlock, kInitializer };

  void add(const CodeToken& token);

  // Its text lives as long as this object and the tokens' words.
  [[nodiscard]] Enclosing enclosing() const;
  [[nodiscard]] Kind innermost() const { return frames_.back().kind; }
  [[nodiscard]] bool in_function() const { return frames_.back().in_function; }

 private:
  struct Frame {
    Kind kind = Kind::kNamespace;
    Enclosing names;
    bool in_function = false;
    // The statement that is being read:
    std::vector<CodeToken> statement;
    std::vector<size_t> brackets;  // where in `statement` the open ones are
    bool under_if_constexpr = false;
    bool is_static = false;
    bool initializes = false;     // a "=" or ":" has come outside brackets
    bool after_requires = false;  // the last brackets to close followed that keyword
    LeftOut unused = LeftOut::kNo;
    size_t unused_depth = 0;  // it lasts while so many brackets are open
    bool ended = false;
    Enclosing last_function;  // for the handlers of a function-try-block
  };
  // A "[" that may have begun a lambda, at this depth of brackets.
  struct Introducer {
    size_t frame;
    size_t depth;
    size_t end;  // in the statement, after its "]"
  };

  void start_statement(clang::tok::TokenKind first);
  void mark_unused(LeftOut why);
  void add_equals_sign();
  void close_bracket();
  void open_brace();
  void close_brace();
  [[nodiscard]] std::optional<size_t> take_lambda();
  void drop_introducers(size_t depth);
  void apply_signature(const Frame& outer, Frame& inner);

  std::vector<Frame> frames_ = std::vector<Frame>(1);
  std::vector<Introducer> introducers_;
  std::deque<std::string> names_;
};

}  // namespace assertcat::cpp
