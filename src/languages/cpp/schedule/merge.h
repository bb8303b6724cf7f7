#pragma once

#include <vector>

#include "languages/cpp/clang/unit.h"

namespace assertcat::cpp {

// Makes one account of what several units saw of the same files. A site that any unit compiles is
// live, whatever the others do with it.
[[nodiscard]] Catalog merge(std::vector<Reading> readings);

}  // namespace assertcat::cpp
