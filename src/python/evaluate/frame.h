#pragma once

#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "python/values/value.h"

namespace assertcat::python {

// One call of a function, which gives its parameters their values. The outermost frame has no
// function: the parameters around its anchor are unknown. A null frame is the same with no anchor.
struct Frame {
  const Node* anchor = nullptr;  // where control stands in it, which tells which loops are running
  const Node* function = nullptr;
  const Node* call = nullptr;
  FramePtr caller;
  Value callee;
  FramePtr closure;
  size_t id = 0;
  // The call is part of a cycle, so the arguments that it computes may differ on each round.
  bool is_recursive = false;
};

[[nodiscard]] inline size_t id_of(const FramePtr& frame) { return frame ? frame->id : 0; }

// An expression that is evaluated only if it is needed, or a value that came from unpacking.
struct Argument {
  const Node* node = nullptr;
  FramePtr frame;
  std::optional<Value> value;
};

struct Arguments {
  std::vector<Argument> positional;
  std::vector<std::pair<std::string, Argument>> keywords;
  // A `*` or `**` whose contents are unknown. Positional arguments after it are dropped.
  std::optional<Value> more_positional;
  std::optional<Value> more_keywords;

  // The argument for a parameter that has a position, a name, or both.
  [[nodiscard]] std::optional<Argument> find(std::optional<size_t> position,
                                             std::string_view name) const;
};

}  // namespace assertcat::python
