#pragma once

#include "languages/python/resolve/mutation.h"

namespace assertcat::python {

// What the text shows without any evaluation. Each part owns its tables, and uses only those above
// it.
struct Resolver {
  explicit Resolver(Project& files) : project(files) {}

  Project& project;
  Imports imports{project};
  Names names{project, imports};
  Classes classes{project, names};
  References references{project, imports, names, classes};
  Flows flows{names, classes, references};
  Mutation mutation{project, names, classes, references, flows};
};

}  // namespace assertcat::python
