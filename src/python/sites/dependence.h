#pragma once

#include <set>
#include <utility>
#include <vector>

#include "python/evaluate/evaluator.h"

namespace assertcat::python {

// Tells a test that selects among a call's messages from one that only asks about the world.
//
// `if not reply.ok` may go either way at run time, like a test around any literal assertion. But
// `if wanted(op)`, with a constant `op` from a loop or a caller, may rule some messages out for
// good. This finds the second kind: expressions that such a constant flows into.
class Dependence {
 public:
  // Make it once the message is evaluated: only the loops that it took values from count.
  // A wrapper's other parameters count only where the property must be hit, as only that one fails
  // for being listed in vain.
  Dependence(Evaluator& evaluator, bool must_hit)
      : evaluator_(evaluator), message_(evaluator.world()), must_hit_(must_hit) {}

  [[nodiscard]] bool is_selective(const Node& expression, const FramePtr& frame);
  // True if a selective test decides whether the line runs.
  [[nodiscard]] bool is_under_selective_test(Module& module, int line, const FramePtr& frame);

 private:
  [[nodiscard]] bool selects_by(const Node& loop, const FramePtr& frame) const;
  bool flows_into(const Node& expression, const FramePtr& frame);
  bool flows_into_variable(const Variable& variable, const Node& use, const FramePtr& frame);
  bool flows_into_binding(const Node& binding, const Node& use, const FramePtr& frame);
  bool flows_into_parameter(const Node& parameter, const Node& use, const FramePtr& frame);
  bool flows_into_tests(Module& module, int line, const FramePtr& frame);
  [[nodiscard]] bool is_in_selecting_loop(const Node& node, const FramePtr& frame) const;

  Evaluator& evaluator_;
  World message_;
  bool must_hit_;
  std::set<std::pair<const Variable*, size_t>> seen_;
  const Node* tested_ = nullptr;
  bool is_behind_call_ = false;  // we are looking into what a variable's value was computed from
};

// The `if`, `elif` and other clauses of the line's statement that come before it.
[[nodiscard]] std::vector<int> earlier_clauses(const Module& module, int line);

}  // namespace assertcat::python
