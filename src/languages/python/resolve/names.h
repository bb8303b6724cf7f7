// Which variable a name means, and which definitions it may stand for. This takes every binding as
// possible and evaluates nothing, so the rest of the front end can build on it without cycles.
#pragma once

#include <unordered_map>

#include <llvm/ADT/StringSet.h>

#include "languages/python/resolve/star_exports.h"
#include "languages/python/syntax/scopes.h"

namespace assertcat::python {

// What an import or a module's attribute leads to: a variable of ours, or else a value.
struct Target {
  const Variable* variable = nullptr;
  Value value;
};
using Targets = llvm::SmallVector<Target, 1>;

class Names {
 public:
  Names(Project& project, Imports& imports)
      : project_(project), imports_(imports), stars_(project, imports) {}

  // A copy that lives as long as the tables that it is a key of.
  std::string_view intern(std::string_view name) { return interned_.insert(name).first->getKey(); }

  // Null if the scope does not bind the name.
  const Variable* variable_in(Scope scope, std::string_view name);
  // The variable that the node's name, or `name`, means there; null for a builtin.
  const Variable* variable_of(const Node& node);
  const Variable* variable_of(const Node& at, std::string_view name);

  // `name` is what a star import is asked for.
  Targets targets_of_import(const Node& import, std::string_view name);
  Target attribute_of_module(const Value& module, std::string_view name);
  // The modules that `importlib.import_module(name)` or its like, called at `call`, may give.
  Candidates load(const Node& call, std::string_view name);

  // Modules, classes, functions and what libraries hold; an Unknown stands for anything else.
  Candidates resolve(const Node& expression);
  Candidates resolve_dotted(const Node& at, std::string_view name);
  // The dotted name, if the expression can only be that thing in a library; else "".
  std::string external_name(const Node& expression);

 private:
  struct Resolution {
    Candidates candidates;
    bool is_complete = false;
    size_t query = 0;  // in which it was last begun
  };

  const Variables& variables(Module& module, std::string_view name);
  Candidates resolve(const Variable& variable);
  Candidates resolve_call(const Node& call);
  Candidates resolve_attribute(const Candidates& objects, std::string_view name);
  void add(Candidates& candidates, const Target& target);

  Project& project_;
  Imports& imports_;
  StarExports stars_;
  llvm::StringSet<> interned_;
  llvm::DenseMap<const Mentions*, std::unique_ptr<Variables>> variables_;
  llvm::DenseMap<const Node*, const Variable*> meanings_;
  std::unordered_map<const Variable*, Resolution> resolutions_;
  size_t query_ = 0;
  int open_variables_ = 0;
  int depth_ = 0;
  bool met_cycle_ = false;
};

}  // namespace assertcat::python
