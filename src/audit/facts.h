// All that the rules may know. It is gathered beforehand, so that no rule reads a file.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "project/compose/model.h"
#include "project/project.h"

namespace assertcat {
struct Checkout;
}  // namespace assertcat

namespace assertcat::audit {

struct Facts {
  std::vector<Project> projects;  // one for each tree
  std::optional<std::vector<Declaration>> baseline;
  bool baseline_is_revision = false;  // and no manifest, which the user could write anew
  // Messages that the revision's images had and that only the sources have now.
  std::set<std::string> unshipped;
  std::vector<compose::System> compose_files;  // only those that concern Antithesis
  const Checkout* checkout = nullptr;          // that the projects are a part of, if any
};

}  // namespace assertcat::audit
