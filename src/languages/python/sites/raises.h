// Which statements may raise in a way that is worth looking into.
#pragma once

#include "languages/python/resolve/resolver.h"

namespace assertcat::python {

class Raises {
 public:
  explicit Raises(Resolver& resolver) : resolver_(resolver) {}

  // True for a call of a function of ours in which, at any remove, a `raise` or `assert` stands.
  bool may_raise(const Node& call);

 private:
  bool function_may_raise(const Node& function);

  Resolver& resolver_;
  int depth_ = 0;
  llvm::DenseMap<const Node*, bool> known_;  // of calls and functions
};

}  // namespace assertcat::python
