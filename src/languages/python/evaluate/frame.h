#pragma once

#include "languages/python/values/value.h"

namespace assertcat::python {

// One call of a function, or one turn of a loop. Where no frame is given for a function, its
// parameters are unknown.
struct Frame {
  const Node* node;  // a kDef, kLambda, kFor or kForClause
  FramePtr outer;    // of the code around `node`
  size_t id;         // equal for frames that stand for the same call or turn
  Value value;       // what was called, or the turn's item
  const Node* call = nullptr;
  FramePtr caller;
  // The call is part of a cycle, so the arguments that it computes may differ on each round.
  bool is_recursive = false;
};

[[nodiscard]] inline size_t id_of(const FramePtr& frame) { return frame ? frame->id : 0; }

// The innermost of these frames that the node lies in.
[[nodiscard]] FramePtr frame_at(const Node& node, FramePtr frame);
[[nodiscard]] FramePtr make_turn(const Node& loop, const FramePtr& outer, const Value& items,
                                 size_t index);

}  // namespace assertcat::python
