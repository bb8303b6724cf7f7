// Paths of which a part may not be known.
#pragma once

#include <string>
#include <string_view>

#include "trees/dockerfile/file_tree.h"

namespace assertcat::dockerfile {

// As absolute_path(). A word that starts with unknown text may be absolute, and stays as it is.
[[nodiscard]] std::string absolute_word(std::string_view folder, std::string_view word);

// The folder in which all lies that an absolute word may name. Empty if that is the base image's.
[[nodiscard]] std::string known_folder_of(std::string_view word);

// It is not in the plan, but its name tells that the base image has it as a folder.
[[nodiscard]] inline bool is_package_folder(const Lookup& found) {
  return !found.entry && found.uncertainty.step != nullptr && found.path.ends_with("-packages");
}

// Says what a step may have done to all that an absolute word may name.
void disturb_word(FileTree& files, std::string_view word, Opening opening, Changes changes);

}  // namespace assertcat::dockerfile
