// A header that first includes all that it uses means the same in every unit with the same flags.
// This finds what else can influence one, and which flags can.
#pragma once

#include <compare>
#include <vector>

#include "languages/cpp/index/project.h"

namespace assertcat::cpp {

// The flags that may matter to a reading that needs no system header and no constant.
struct Relevance {
  std::vector<MacroId> macros;         // sorted
  std::vector<const Folder*> folders;  // sorted
  bool all_folders = false;

  auto operator<=>(const Relevance&) const = default;
};

struct Influences {
  struct OnFile {
    // Those that may change its sites in a unit that includes them. It is among its own if any
    // unit may.
    std::vector<const File*> files;
    size_t relevance = kToAnyFile;  // in a unit that includes none of them
  };
  static constexpr size_t kToAnyFile = 0;

  FileTable<OnFile> on;  // each examined file
  std::vector<Relevance> relevances;
};

[[nodiscard]] Influences find_influences(const Project& project);

}  // namespace assertcat::cpp
