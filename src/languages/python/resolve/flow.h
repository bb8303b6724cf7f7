// Follows an object from where it is made to every use of it: through variables, imports,
// attributes, results and parameters. Each use is one that we know, or an escape.
#pragma once

#include <llvm/ADT/SetVector.h>

#include "languages/python/resolve/references.h"

namespace assertcat::python {

enum class Subject : uint8_t {
  kCallable,
  kModule,
  kClass,
  kInstance,
  kContainer,
  kNestedContainer,  // it holds others, which its items then expose
};

struct Flow {
  struct Escape {
    const Node* node;
    Subject subject;
  };

  Nodes calls;          // of a callable or an instance
  Nodes constructions;  // calls of a class
  llvm::StringMap<Nodes> attributes;
  llvm::StringSet<> stored_attributes;
  Nodes computed_reads;                        // calls of getattr
  Nodes reflections;                           // `setattr(x, name, …)`, `vars(x)` and `x.__dict__`
  std::vector<Escape> escapes;                 // for a container, all that may change it
  llvm::SetVector<const Variable*> variables;  // that hold it
};

class Flows {
 public:
  Flows(Names& names, Classes& classes, References& references)
      : names_(names), classes_(classes), references_(references) {}

  enum class Extent { kProject, kOwnImports, kFirstEscape };
  // Each start is an expression or a binding. With kOwnImports, a variable that an import among
  // them binds is not followed into other files. With kFirstEscape, a flow that has an escape is
  // left unfinished.
  Flow follow(Subject subject, llvm::ArrayRef<const Node*> starts,
              Extent extent = Extent::kProject);

  const Flow& of_module(std::string_view stem);
  // Of what imports give whose name is computed.
  const Flow& of_any_module();
  // Null where it is part of a cycle of functions that return each other, or of a very long chain.
  const Flow* of_function(const Node& function);
  // Of the class and the objects that calling it makes.
  const Flow& of_class(const Node& definition);
  // Of `self`, `cls` and `super()` in the class's methods.
  const Flow& of_self(const Node& definition);
  // All of those two that may hold an object of this type.
  std::vector<const Flow*> of_objects(const Class& type);

  // Each read of the attribute that may be on an object of the class.
  const Nodes& attribute_reads(const Node& definition, std::string_view name);

 private:
  class Follower;

  Names& names_;
  Classes& classes_;
  References& references_;
  llvm::StringMap<Flow> modules_;
  std::optional<Flow> of_any_module_;
  std::unordered_map<const Node*, std::optional<Flow>> of_function_;
  int depth_ = 0;
  std::map<std::pair<const Node*, std::string_view>, Nodes> attribute_reads_;
  std::unordered_map<const Node*, Flow> of_class_;
  std::unordered_map<const Node*, Flow> of_self_;
};

}  // namespace assertcat::python
