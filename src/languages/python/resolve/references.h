// Where a variable or an attribute is used beyond its own scope. Each name's mentions are sorted
// into a table once, however many variables share the name.
#pragma once

#include <llvm/ADT/EquivalenceClasses.h>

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
  const AttributeUses& stores_of(std::string_view name);
  // The imports and expressions that give a module as an object.
  const Nodes& to_module(std::string_view stem);
  const Reflection& reflection();
  const NamespaceUses& namespace_uses(Module& module);
  // The calls of getattr with a computed name on what is evidently of this class.
  Nodes computed_reads_of(const Node& definition);
  // False if code in `user` cannot get hold of an object from `home`: it is installed and `home` is
  // not, or it lies in a package that no chain of imports joins to `home`.
  bool may_meet(const Module& user, const Module& home);

 private:
  bool file_by_receiver(const Node& reference, std::string_view name, AttributeUses& table,
                        NameUses* uses);
  void add_attribute(const Node& reference, std::string_view name, NameUses& uses);
  void add_reexports(const Variable& variable, NameUses& uses);
  void add_if_module(const Node& node);

  Project& project_;
  Imports& imports_;
  Names& names_;
  Classes& classes_;
  llvm::StringMap<NameUses> by_name_;
  llvm::StringMap<AttributeUses> stores_;
  llvm::DenseSet<const Variable*> traced_;  // to the variables that their star imports give
  llvm::StringSet<> module_names_;          // that have been indexed
  std::unordered_map<const Module*, Nodes> by_source_;
  llvm::StringMap<Nodes> by_folder_;  // for packages with no __init__.py
  std::optional<Reflection> reflection_;
  std::optional<llvm::DenseMap<const Node*, Nodes>> computed_reads_;
  llvm::EquivalenceClasses<const File*> joined_;
  llvm::DenseSet<const File*> loading_;  // the leaders of those that import by a computed name
  std::unordered_map<const Module*, NamespaceUses> namespace_uses_;
};

}  // namespace assertcat::python
