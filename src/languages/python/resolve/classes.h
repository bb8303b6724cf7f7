// The class hierarchy: method resolution order, subclasses, and which class gives an attribute.
#pragma once

#include <map>
#include <optional>
#include <tuple>

#include <llvm/ADT/DenseSet.h>

#include "languages/python/resolve/names.h"

namespace assertcat::python {

struct ClassFacts {
  // The method resolution order. A base that is not ours stands there as the expression that names
  // it, unless it has no attributes to speak of, as `object` and `ABC`.
  std::vector<const Node*> order;
  Nodes bases;                            // the direct ones of those
  llvm::StringSet<> library_bases;        // by dotted name, at any remove
  const Node* unfamiliar_base = nullptr;  // one that may change attributes and call methods
  bool has_computed_base = false;
  bool is_record = false;  // it or a base is a dataclass or a NamedTuple
  // No metaclass, class decorator or hook, here or in a base, can change what an attribute is.
  bool is_modelled = true;
};

// The classes whose body may give an attribute.
struct Owners {
  Nodes classes;
  bool is_uncertain = false;  // something that we do not model may give it instead
};

// A function of ours that a call may run.
struct Callee {
  const Node* function;
  size_t bound = 0;  // how many of its parameters come before the call's arguments
};

class Classes {
 public:
  Classes(Project& project, Names& names) : project_(project), names_(names) {}

  const ClassFacts& facts(const Node& definition);
  // The class itself comes first.
  const Nodes& descendants(const Node& definition);
  // The classes whose methods may run on an object of this type.
  const Nodes& family(const Class& type);
  // `after` is the class that `super()` looks past.
  const Owners& owners(const Class& type, std::string_view name, const Node* after = nullptr);

  // The instance or class that an expression is by its form alone: `self`, `C()`, a name for those.
  // Foreign for an object of a library's class.
  std::optional<Value> evident_object(const Node& expression);
  // True if some class of ours gives its objects an attribute of this name.
  bool is_attribute_of_ours(std::string_view name);
  Names& names() { return names_; }
  // Empty unless the call's form shows them all.
  llvm::SmallVector<Callee, 1> callees(const Node& call);

 private:
  void add_base(const Node& base, ClassFacts& own);
  const Nodes& subclasses(const Node& definition);
  void index_subclasses(std::string_view name);
  bool may_have_unseen_override(const Node& definition, std::string_view name);

  Project& project_;
  Names& names_;
  int depth_ = 0;
  std::unordered_map<const Node*, ClassFacts> facts_;
  llvm::StringMap<const Node*> library_bases_;  // one expression stands for each
  std::unordered_map<const Node*, Nodes> subclasses_;
  std::unordered_map<const Node*, Nodes> descendants_;
  std::map<std::pair<const Node*, bool>, Nodes> families_;
  std::map<std::tuple<const Node*, bool, const Node*, std::string_view>, Owners> owners_;
  llvm::StringMap<bool> attributes_of_ours_;
  llvm::StringSet<> indexed_;
  llvm::StringSet<> passed_on_;         // the names of classes that are used as values
  llvm::StringSet<> given_to_type_;     // and of those that `type()` derives a class from
  llvm::StringMap<bool> bound_unseen_;  // whether a class with a computed base binds the name
};

// What the first parameter of a method is, whoever calls it; none for any other parameter.
[[nodiscard]] std::optional<Value> value_of_self(const Node& parameter);

// Python puts the name of the class in front of these.
[[nodiscard]] bool is_mangled(std::string_view name);
// The kClass that the node lies in, at any depth; null if there is none.
[[nodiscard]] const Node* class_around(const Node& node);

}  // namespace assertcat::python
