// Where a variable or an attribute is used beyond its own scope. Each name's mentions are sorted
// into a table once, however many variables share the name.
#pragma once

#include <deque>

#include "languages/python/resolve/classes.h"
#include "languages/python/resolve/reflection.h"

namespace assertcat::python {

// Attributes of one name, by what their receiver evidently is.
struct AttributeUses {
  llvm::DenseMap<const Variable*, Nodes> of_variable;  // a module's; imports of it too
  llvm::DenseMap<const Node*, Nodes> of_class;
  Nodes of_unknown;
};

struct NameUses {
  AttributeUses reads;
  AttributeUses stores;
  Nodes object_reads;  // all that are not of a module
  // The variables that a star import makes of a variable.
  llvm::DenseMap<const Variable*, llvm::SmallVector<const Variable*, 1>> reexports;
  Nodes unparsed;
  std::vector<Module*> damaged;
};

class References {
 public:
  References(Project& project, Imports& imports, Names& names, Classes& classes)
      : project_(project), imports_(imports), names_(names), classes_(classes) {}

  const NameUses& to_name(std::string_view name);
  // The imports and expressions that give a module as an object.
  const Nodes& to_module(std::string_view stem);
  const Reflection& reflection();
  const NamespaceUses& namespace_uses(Module& module);

 private:
  void add_attribute(const Node& reference, std::string_view name, NameUses& uses);
  void add_reexports(const Variable& variable, NameUses& uses);
  void add_if_module(const Node& node);

  Project& project_;
  Imports& imports_;
  Names& names_;
  Classes& classes_;
  llvm::StringMap<NameUses> by_name_;
  llvm::DenseSet<const Variable*> traced_;  // to the variables that their star imports give
  llvm::StringSet<> module_names_;          // that have been indexed
  std::unordered_map<const Module*, Nodes> by_source_;
  llvm::StringMap<Nodes> by_folder_;  // for packages with no __init__.py
  std::optional<Reflection> reflection_;
  std::unordered_map<const Module*, NamespaceUses> namespace_uses_;
};

}  // namespace assertcat::python
