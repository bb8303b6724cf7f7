// Which files each file may include, with any flags, and how near it stands to the SDK.
#pragma once

#include <cstdint>
#include <vector>

#include "languages/cpp/files/files.h"

namespace assertcat::cpp {

struct IncludeNode {
  bool is_sdk = false;
  bool names_sdk = false;
  bool reaches_sdk = false;  // through includes, whatever the conditions
  bool system = false;
  bool irregular = false;  // it includes itself, a special file, or what a macro names
  uint64_t hash = 0;
  std::vector<const File*> includes;
};

using IncludeGraph = FileTable<IncludeNode>;

}  // namespace assertcat::cpp
