#pragma once

#include <memory>
#include <string>
#include <vector>

#include "python/program/glance.h"
#include "python/syntax/module.h"

namespace assertcat::python {

struct File {
  SourceFile source;
  // False for a file that Python would import but the walk did not select. It lends its constants
  // and wrappers, and has no sites of its own.
  bool in_catalog = true;
  std::vector<std::string> other_paths;  // links by which it can be imported
  Glance glance;
  size_t searches = 0;
  std::unique_ptr<Module> module;  // null while it is not needed
};

}  // namespace assertcat::python
