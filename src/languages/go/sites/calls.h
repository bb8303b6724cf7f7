// Accounts for every use of a function: each is a call, or says why it cannot be followed.
#pragma once

#include "languages/go/resolve/names.h"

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
  Calls(Program& program, Names& names) : program_(program), names_(names) {}

  // Of the function that an expression stands for, also through variables that never change.
  std::vector<Use> uses_through(Code reference);
  // Of a function's declaration or literal.
  const std::vector<Use>& uses_of(Code function);

 private:
  void add_uses(Code reference, std::vector<Use>& uses, int depth);
  void add_uses_of_method(Code method, std::vector<Use>& uses);

  Program& program_;
  Names& names_;
  std::map<Node, std::vector<Use>> uses_;
};

// An expression, in backquotes and cut to a readable length.
[[nodiscard]] std::string quote(Node code);

}  // namespace assertcat::go
