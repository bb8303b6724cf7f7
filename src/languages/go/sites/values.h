// Constant expressions, seen through the calls that lead to them. What is not modelled exactly is
// not known.
#pragma once

#include <span>

#include "languages/go/sites/calls.h"

namespace assertcat::go {

// A wrapper, and one call of it.
struct Link {
  Code function;
  const Use* call;
};

// Innermost first.
using Chain = std::span<const Link>;

struct Value {
  // Of two operands, the later form here decides.
  enum class Form {
    kString,
    kInteger,
    kBoolean,
    kUnmodelled,  // fixed before the program runs, but not worked out
    kParameter,   // depends on the callers of `cause`
    kVaries,
  };

  Form form = Form::kVaries;
  // An integer in decimal, or "true" or "false". For kParameter, a text that is equal only where
  // the same parameters are used in the same way.
  std::string text;
  bool has_named_type = false;  // whose String method could change how it prints
  Code cause;
  std::string_view why;  // what to say after `cause`, if it is not known
  std::string_view advice;

  [[nodiscard]] bool is_known() const { return form < Form::kUnmodelled; }
  [[nodiscard]] bool is(bool truth) const;
  [[nodiscard]] static Value of(bool truth);
};

[[nodiscard]] Value evaluate(Code expression, Chain chain, Names& names);

// Applies a binary operator of Go.
[[nodiscard]] Value combine(Value left, std::string_view operation, Value right);
[[nodiscard]] Value negate(Value value);

}  // namespace assertcat::go
