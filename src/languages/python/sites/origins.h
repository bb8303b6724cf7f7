// What a test that we cannot evaluate takes its answer from.
//
// `if not reply.ok` asks the program's surroundings and may go either way, like a test around any
// literal assertion. But `if wanted(op)` or `if seen` may rule some messages out for good.
#pragma once

#include "languages/python/evaluate/evaluation.h"

namespace assertcat::python {

struct Origins {
  bool is_selected = false;         // a value that the message is made from
  bool is_state = false;            // what the program itself keeps and changes
  bool is_fixed = false;            // an argument that is the same whenever one caller calls
  bool is_recursive = false;        // an argument that a cycle of calls counts with
  bool is_environment = false;      // a library's answer, or a parameter that no caller has given
  const Node* parameter = nullptr;  // one of those
  llvm::SmallVector<size_t, 2> sources;  // equal for origins that are not independent

  [[nodiscard]] bool may_go_either_way() const {
    return is_environment && !is_selected && !is_state && !is_fixed;
  }
};

// `message_reads` is what `frames_read` held once the message was evaluated. In a loop that the
// message takes values from, one turn may leave state for the next.
enum class InLoop { kNo, kYes };
[[nodiscard]] Origins origins_of(Evaluation& state, size_t message_reads, const Node& expression,
                                 const FramePtr& frame, InLoop in_loop);

// True if the two tests ask about the same thing, as `n > 0` and `n > 9` do.
[[nodiscard]] bool ask_the_same(Names& names, const Node& one, const Node& other);

}  // namespace assertcat::python
