// Matches a call's arguments with parameters. An argument is evaluated only if it is needed.
#pragma once

#include "languages/python/evaluate/evaluation.h"

namespace assertcat::python {

struct Argument {
  const Node* node = nullptr;
  FramePtr frame;
  std::optional<Value> value;  // if it came from unpacking or binding
};

struct Arguments {
  llvm::SmallVector<Argument, 4> positional;
  std::vector<std::pair<std::string, Argument>> keywords;
  // A `*` or `**` whose contents are unknown. Positional arguments after it are dropped.
  std::optional<Value> more_positional;
  std::optional<Value> more_keywords;

  // The argument for a parameter that has a position, a name, or both.
  [[nodiscard]] std::optional<Argument> find(std::optional<size_t> position,
                                             std::string_view name) const;
};

// With the `self` that the callee is bound to, and the arguments of its partials.
Arguments arguments_of(Evaluation& state, const Node& call, const FramePtr& frame,
                       const Value& callee);
// `frame` is of the parameter's function, and has a call.
std::optional<Argument> argument_for(Evaluation& state, const Node& parameter, const Frame& frame);

Value evaluate(Evaluation& state, const Argument& argument);
Value evaluate_parameter(Evaluation& state, const Node& parameter, const FramePtr& frame);

}  // namespace assertcat::python
