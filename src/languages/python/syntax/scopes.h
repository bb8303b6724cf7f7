// Python's scoping rules: which binding a name means.
#pragma once

#include <compare>
#include <map>
#include <string_view>

#include <llvm/ADT/STLExtras.h>

#include "languages/python/syntax/module.h"

namespace assertcat::python {

struct Scope {
  Module* module = nullptr;
  int line = kNoLine;          // of the `def` or `class`, or of `node`; kNoLine for the module
  const Node* node = nullptr;  // a lambda or a comprehension

  auto operator<=>(const Scope&) const = default;

  [[nodiscard]] bool is_module() const { return line == kNoLine; }
  [[nodiscard]] bool is_class() const;
  [[nodiscard]] bool is_function() const;  // its body runs later, when it is called
  [[nodiscard]] Scope outer() const;
  // True also for itself.
  [[nodiscard]] bool encloses(Scope inner) const;
  // The nearest function around it, or the module.
  [[nodiscard]] Scope function() const;
  // Its kDef, kClass, kLambda or kComprehension.
  [[nodiscard]] const Node& definition() const;
};

// Where the node is evaluated or bound.
[[nodiscard]] Scope scope_of(const Node& node);
// The scope that a kDef, kClass or kLambda opens.
[[nodiscard]] Scope body_of(const Node& definition);

// What binds a name or an attribute: a kAssign, kFor, kAs and so on, or the node itself if it is a
// definition, a parameter, a capture or an import. Null where the node is only read.
[[nodiscard]] const Node* binder_of(const Node& node);

// The expressions of the decorators above a kDef or kClass.
[[nodiscard]] Nodes decorators_of(const Node& definition);

// Judges by the last part of the decorator's name.
[[nodiscard]] bool has_decorator(const Node& definition, std::string_view name);

// The kClass whose body defines the function; null for anything but a method.
[[nodiscard]] const Node* class_of_method(const Node& function);

// Each list is in source order.
struct Variable {
  Scope scope;
  std::string_view name;
  llvm::ArrayRef<const Node*> unparsed;  // of the module: as in Mentions
  Nodes bindings;                        // in its own scope; a bare annotation and a `del` are none
  Nodes nested_bindings;                 // through `global` or `nonlocal`
  Nodes reads;                           // by code that runs with its scope
  Nodes deferred_reads;                  // by functions inside its scope
  bool has_walrus = false;
  bool is_deleted = false;

  // Null unless there is exactly one.
  [[nodiscard]] const Node* only_binding() const {
    return bindings.size() == 1 && nested_bindings.empty() ? bindings.front() : nullptr;
  }
  [[nodiscard]] auto all_bindings() const {
    return llvm::concat<const Node* const>(bindings, nested_bindings);
  }
};

// The variables of one name in one module.
class Variables {
 public:
  // `stars` are the module's star imports that give the name.
  Variables(Module& module, std::string_view name, Nodes stars);

  // Null if the scope does not bind the name.
  [[nodiscard]] const Variable* in(Scope scope) const;
  // The variable that the name means in `scope`; null for a builtin.
  [[nodiscard]] const Variable* seen_from(Scope scope) const;

 private:
  std::map<Scope, Variable> variables_;
  std::map<Scope, NodeKind> declarations_;  // kGlobal or kNonlocal
};

}  // namespace assertcat::python
