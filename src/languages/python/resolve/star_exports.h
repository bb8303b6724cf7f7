// What `from module import *` gives. One table tells which modules' names each such import passes
// on, so a name is traced to its definition without a walk along the imports.
#pragma once

#include <vector>

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/StringSet.h>

#include "languages/python/resolve/imports.h"

namespace assertcat::python {

class StarExports {
 public:
  StarExports(Project& project, Imports& imports) : project_(project), imports_(imports) {}

  // The module's star imports that give the name.
  Nodes stars_giving(Module& module, std::string_view name);
  // The modules whose attribute of that name the import gives.
  Candidates sources(const Node& star, std::string_view name);

 private:
  // A module that some star import names.
  struct Exporter {
    Value module;
    Module* source;
    llvm::StringSet<> listed;    // the strings in its statements about `__all__`
    bool is_restricted = false;  // to those, as it has an `__all__` made of nothing else
    llvm::BitVector passes_on;   // the exporters whose names it gives, itself among them
  };
  struct Star {
    const Node* import;
    unsigned exporter;
  };

  void build();
  unsigned add_exporter(const Value& module, Module& source);
  const std::vector<unsigned>& definers_of(std::string_view name);
  // The one definer that the import reaches, or else the module that it names.
  const Exporter* provider(const Star& star, std::string_view name,
                           const std::vector<unsigned>& definers) const;

  Project& project_;
  Imports& imports_;
  bool is_built_ = false;
  std::vector<Exporter> exporters_;
  llvm::DenseMap<const Module*, unsigned> numbers_;
  llvm::DenseMap<const Module*, std::vector<Star>> stars_;  // in source order
  std::vector<unsigned> sdk_exporters_;                     // with a star import of the SDK
  llvm::StringMap<std::vector<unsigned>> definers_;
};

}  // namespace assertcat::python
