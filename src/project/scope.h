#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "model/image_config.h"
#include "scan/scan.h"

namespace assertcat {

namespace dockerfile {
struct Plan;
}  // namespace dockerfile

// How much of a tree to look at. Each includes the one before.
enum class Extent {
  kCatalog,
  // What its ignored links lead to, and the templates.
  kLinksAndTemplates,
  // All of a whole system. A missing catalog is then a fact, not an Error.
  kEverything,
};

// A tree, and where to look in it. Paths are absolute inside the tree.
struct Scope {
  const FileSystem* files = nullptr;
  bool is_whole_system = false;  // from --root or --image, or a plan
  // Where `files` is only what a Dockerfile is known to make, this tells what is not known.
  const dockerfile::Plan* plan = nullptr;
  std::optional<ImageConfig> config;
  std::string working_directory;

  Extent extent = Extent::kCatalog;
  std::string catalog;           // as it was named; empty to look at templates alone
  bool is_plain_folder = false;  // the user named a folder of the host, so it must exist
  // Real paths below `catalog`. If there are any, only they are scanned.
  std::set<std::string, std::less<>> parts;
  std::vector<std::string> template_folders;
  bool names_templates = false;  // the user did, though perhaps none of them is in this tree
  // The PATH that commands get. Outside a whole system, interpreters are checked only if it is set.
  std::optional<std::string> search_path;
  ScanOptions scan;
};

}  // namespace assertcat
