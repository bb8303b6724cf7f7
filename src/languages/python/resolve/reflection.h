// Code that reaches attributes and variables by their names as strings.
#pragma once

#include <llvm/ADT/StringSet.h>

#include "languages/python/program/project.h"

namespace assertcat::python {

struct Reflection {
  llvm::StringMap<Nodes> reads;  // calls of `getattr(x, "name")` and its like, by that name
  llvm::StringSet<> stored;      // the names in `setattr(x, "name", …)` and its like
  Nodes computed_reads;
  Nodes computed_imports;  // what gives a module whose name we cannot tell
  bool has_computed_store = false;
};

[[nodiscard]] Reflection find_reflection(Project& project);

// For `vars(x)`, `x.__dict__` and their like: false where the attributes are only read.
[[nodiscard]] bool may_store(const Node& reflection);
// The object that a kAttribute or a call of `getattr` looks into; null for `methodcaller`.
[[nodiscard]] const Node* receiver_of(const Node& reference);
// False if the fixed text of a computed name, as in `"do_" + op`, rules `name` out.
[[nodiscard]] bool may_spell(const Node& computed, std::string_view name);

// A module's uses of its own namespace: `globals()`, `eval`, `exec` and their like.
struct NamespaceUses {
  const Node* computed_read = nullptr;
  const Node* computed_store = nullptr;
  llvm::StringMap<const Node*> read;
  llvm::StringSet<> stored;
};

[[nodiscard]] NamespaceUses find_namespace_uses(Module& module);

// True if a string or a comment of the module is the name, or seems to call it.
[[nodiscard]] bool spells_outside_code(Module& module, std::string_view name);

}  // namespace assertcat::python
