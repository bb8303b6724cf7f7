// Which module an import names.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "languages/python/program/project.h"
#include "languages/python/values/value.h"

namespace assertcat::python {

// All that something may be. Whoever needs certainty takes several for unknown.
using Candidates = llvm::SmallVector<Value, 1>;

class Imports {
 public:
  explicit Imports(Project& project) : project_(project) {}

  // Each is a ModuleObject or an External.
  const Candidates& modules_named(const Module& importer, std::string_view name);
  // What `import a.b` or `import a.b as c` binds.
  Candidates modules_bound_by(const Node& import);
  // Null for a library, and for a folder with no __init__.py.
  Module* source_of(const Value& module);
  std::optional<Value> submodule(const Value& package, std::string_view name);

 private:
  Project& project_;
  llvm::DenseMap<const Module*, llvm::StringMap<Candidates>> modules_;
};

// Other modules below a folder called "antithesis" may well be the user's.
[[nodiscard]] bool is_sdk_module(llvm::StringRef name);

}  // namespace assertcat::python
