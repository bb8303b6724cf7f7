#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/catalog.h"
#include "python/evaluate/evaluator.h"

namespace assertcat::python {

// A call of the SDK, then the call of the wrapper that holds it, and so on outwards.
struct Link {
  const Node* call;
  const Node* function = nullptr;  // around it, and called by the next link; null for the last
  bool is_recursive = false;
};
using Chain = std::vector<Link>;

// What a chain asserts, over all the values that it may see.
struct Reading {
  struct Row {
    std::string message;
    Kind kind;
    std::string_view call;
    bool is_conditional;
    LeftOut left_out = LeftOut::kNo;
    bool declares_itself;
  };

  std::vector<Row> rows;
  std::string_view call;  // the SDK's name, if it is known
  // Instead of rows: why they are not known, and whose callers may yet make them so.
  std::string reason;
  const Node* needs = nullptr;
  bool is_runtime = false;
  bool has_doubtful_guard = false;
  // Of the SDK's call, as far as this chain shows it.
  Condition condition = Condition::kVaries;
  std::string fault;
  std::string fault_before_0_4;
};

[[nodiscard]] Reading read_chain(Evaluator& evaluator, const Chain& chain);

// "file:line"
[[nodiscard]] std::string place_of(const Node& node);

// The source of an expression, in backquotes and cut to a readable length.
[[nodiscard]] std::string quote(const Node& node);

}  // namespace assertcat::python
