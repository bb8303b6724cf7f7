// Whether what a variable or an attribute was given is still what it holds.
#pragma once

#include "languages/python/resolve/flow.h"

namespace assertcat::python {

// The assignments that may set one attribute of objects of one type.
struct AttributeStores {
  Nodes through_self;
  bool has_others = false;
};

class Mutation {
 public:
  Mutation(Project& project, Names& names, Classes& classes, References& references, Flows& flows)
      : project_(project),
        names_(names),
        classes_(classes),
        references_(references),
        flows_(flows) {}

  // For a module's variable: by an attribute of its name, or by that name as a string.
  bool is_rebound_elsewhere(const Variable& variable);
  // Whether any attribute may be set by a name that is computed. Only what is evident is taken to
  // replace a function.
  enum class Reflected { kNo, kPossibly, kEvidently };
  Reflected reflected(Module& module);
  Reflected reflected(const Class& type);
  const AttributeStores& stores(const Class& type, std::string_view name);

  // Whether some use may change the container that the binding is given, or those that it holds.
  bool may_change(const Node& binding, Subject container);

 private:
  std::vector<const Flow*> flows_of(const Module& module);
  std::vector<const Flow*> flows_of(const Class& type);
  Reflected reflected(std::span<const Flow* const> flows);
  bool is_stored_on_unknown(std::string_view name, const Module& home,
                            llvm::function_ref<std::vector<const Flow*>()> flows);

  Project& project_;
  Names& names_;
  Classes& classes_;
  References& references_;
  Flows& flows_;
  std::map<std::tuple<const Node*, bool, std::string_view>, AttributeStores> stores_;
  std::map<std::pair<const Node*, bool>, Reflected> reflected_;
  llvm::DenseMap<const Module*, Reflected> reflected_modules_;
  llvm::DenseMap<const Variable*, bool> rebound_;
  std::map<std::pair<const Node*, Subject>, bool> changed_;
};

}  // namespace assertcat::python
