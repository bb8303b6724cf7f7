// Accounts for every use of a function: each is a call, or says why it cannot be followed.
#pragma once

#include "languages/go/resolve/names.h"
#include "languages/go/resolve/types.h"

namespace assertcat::go {

struct Use {
  Code code;    // the call, or else the mention
  Code callee;  // as the call names it, without parentheses and type arguments
  std::vector<Node> arguments;
  LeftOut left_out = LeftOut::kNo;  // of the call, or of a variable that it goes through
  std::string obstacle;             // a reason for the user; empty for a call that is proved
  std::string_view advice;          // how to remove the obstacle
};

class Calls {
 public:
  explicit Calls(Names& names) : names_(names) {}

  // Of the function that an expression stands for, also through variables that never change.
  std::vector<Use> uses_through(Code reference);
  // Of a function's declaration or literal.
  const std::vector<Use>& uses_of(Code function);

 private:
  // The expressions `x.Name` that may stand for a method of ours.
  struct Selectors {
    struct Unproved {
      Code selector;
      Member::Form form;
    };
    // By the package and the type of the receiver. Not by the method's identity: each build may
    // have a declaration of its own.
    std::map<std::pair<const Package*, std::string_view>, std::vector<Code>> proved;
    std::vector<Unproved> unproved;
  };

  const Selectors& selectors_of(std::string_view name, const Package& home);
  void add_uses(Code reference, std::vector<Use>& uses, int depth);
  void add_uses_of_method(Code method, std::vector<Use>& uses);

  Names& names_;
  std::map<Node, std::vector<Use>> uses_;
  // By name, the package to which that is private, and whether vendored code is searched.
  std::map<std::tuple<std::string_view, const Package*, bool>, Selectors> selectors_;
};

// An expression, in backquotes and cut to a readable length.
[[nodiscard]] std::string quote(Node code);

}  // namespace assertcat::go
