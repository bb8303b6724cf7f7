// Which statements may raise in a way that is worth looking into.
#pragma once

#include "languages/python/resolve/resolver.h"

namespace assertcat::python {

class Raises {
 public:
  explicit Raises(Resolver& resolver) : resolver_(resolver) {}

  // True for a call of a function of ours in which, at any remove, a `raise` or `assert` stands.
  bool may_raise(const Node& call);

  // What may keep a statement from falling through, each with those before it.
  enum class Hazard { kJump, kRaise, kAnything };
  // The first lines of those statements in the header's block that hold one.
  const std::vector<int>& statements_with(Hazard hazard, Module& module, int header);

 private:
  bool method_may_raise(std::string_view name);
  bool function_may_raise(const Node& function);

  Resolver& resolver_;
  int depth_ = 0;
  std::map<std::tuple<const Module*, int, Hazard>, std::vector<int>> statements_;
  llvm::DenseMap<const Node*, bool> known_;  // of calls and functions
  llvm::StringMap<bool> by_name_;            // of methods
};

}  // namespace assertcat::python
