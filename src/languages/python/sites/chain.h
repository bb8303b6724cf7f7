#pragma once

#include <set>
#include <string>
#include <vector>

#include "languages/python/evaluate/evaluation.h"
#include "languages/python/sites/raises.h"

namespace assertcat::python {

// A call of the SDK, then the call of the wrapper that holds it, and so on outwards.
struct Link {
  const Node* call;
  const Node* function = nullptr;  // around it, and called by the next link; null for the last
  bool is_recursive = false;
};
using Chain = llvm::SmallVector<Link, 2>;

// Why a chain's messages are not known.
struct Gap {
  std::string reason;
  std::string_view advice;
  const Node* parameter = nullptr;  // that the unknown value is made from
  bool callers_may_settle = false;
  const Node* unknown_callee = nullptr;  // the link's call, if it is its callee that is unknown
  // The class whose method that is to be, if the parameter itself is the object.
  const Node* receiver = nullptr;
  bool is_only_annotated = false;  // an annotation says that it calls something else
  // Where only a guard is unproved: all the messages that may occur.
  std::set<PossibleMessage> messages;
  const Node* culprit = nullptr;  // as in UnresolvedSite
};

// What a chain asserts, over all the values that it may see.
struct Reading {
  struct Row {
    std::string message;
    RawForm form;
    std::string_view call;
    bool is_conditional;
    bool declares_itself;
  };

  std::vector<Row> rows;  // empty if there is a gap
  std::optional<Gap> gap;
  std::string_view call;          // the SDK's name, if it is known
  const Node* assumed = nullptr;  // as in Evaluation
  // Of the SDK's call, as far as this chain shows it.
  Condition condition = Condition::kVaries;
  std::string fault;
  std::string fault_before_0_4;
};

[[nodiscard]] Reading read_chain(Resolver& resolver, Memory& memory, Raises& raises,
                                 const Chain& chain);

// "file:line"
[[nodiscard]] std::string place_of(const Node& node);

// The source of an expression, in backquotes and cut to a readable length.
[[nodiscard]] std::string quote(const Node& node);

}  // namespace assertcat::python
