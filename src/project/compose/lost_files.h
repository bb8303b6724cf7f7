// The platform gets a config image: the compose file's folder, or what a Dockerfile copies of it.
#pragma once

#include <memory>
#include <span>
#include <string>

#include <llvm/ADT/STLFunctionalExtras.h>

#include "project/compose/model.h"
#include "project/compose/scripts.h"
#include "trees/dockerfile/plan.h"

namespace assertcat::compose {

struct Shipping {
  const FileSystem& files;
  std::string root;  // of the repository
  const Scripts& scripts;
  std::span<const std::shared_ptr<const dockerfile::Plan>> config_images;
  llvm::function_ref<bool(const std::string& path)> matches_gitignore;
};

// Leaves out mounts and env files whose paths lead outside the folder, which the system shows.
[[nodiscard]] std::vector<LostFile> find_lost_files(const System& system, const Shipping& shipping);

}  // namespace assertcat::compose
