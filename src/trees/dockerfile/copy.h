// COPY and ADD.
#pragma once

#include <string>
#include <vector>

#include "trees/dockerfile/plan.h"

namespace assertcat::dockerfile {

// With its variables expanded.
struct Copy {
  const Step* step = nullptr;
  bool is_add = false;
  bool is_from_context = true;
  std::vector<std::string> sources;
  std::vector<Heredoc> texts;
  std::string destination;
  std::string working_directory;
  std::optional<std::string> mode, owner;
  std::string excludes;         // one pattern a line
  std::optional<bool> unpacks;  // --unpack; otherwise ADD unpacks all but downloads
  bool keeps_parents = false;
  bool is_layer_of_its_own = false;  // --link
};

void apply_copy(const Copy& copy, const FileTree& from, FileTree& to, History& history);

}  // namespace assertcat::dockerfile
