// Which files each file may include, with any flags, and how near it stands to the SDK.
#pragma once

#include <cstdint>
#include <vector>

#include "languages/cpp/files/files.h"

namespace assertcat::cpp {

// Where a distribution keeps its headers.
[[nodiscard]] inline bool is_in_distribution(std::string_view real_path) {
  return is_within(real_path, "/usr/include") || is_within(real_path, "/usr/lib/gcc") ||
         real_path.starts_with("/usr/lib/llvm-");
}

struct IncludeNode {
  bool searched = false;
  bool is_sdk = false;
  bool names_sdk = false;
  bool reaches_sdk = false;  // through includes, whatever the conditions
  bool reaches_c_sdk = false;
  bool system = false;
  bool irregular = false;  // it includes itself, a special file, or what a macro names
  uint64_t hash = 0;
  std::vector<const File*> includes;

  // Of a file that is one.
  [[nodiscard]] Sdk sdk() const { return reaches_c_sdk ? Sdk::kC : Sdk::kCpp; }
};

class IncludeGraph : public FileTable<IncludeNode> {
 public:
  // The standard libraries' private headers are not searched, yet Clang may come to them.
  const IncludeNode& operator[](const File& file) const {
    const IncludeNode& node = FileTable::operator[](file);
    return node.searched || !is_in_distribution(file.real_path) ? node : system_header_;
  }

 private:
  IncludeNode system_header_{.system = true};
};

}  // namespace assertcat::cpp
