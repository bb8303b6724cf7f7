// The only part of the audit that looks for things in a tree.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "audit/facts.h"
#include "fs/read_monitor.h"
#include "model/image_config.h"
#include "scan/scan.h"

namespace assertcat::audit {

// A tree, and where to look in it. Paths are absolute inside the tree.
struct Subject {
  const ReadMonitor* files = nullptr;
  bool is_whole_system = false;
  std::optional<ImageConfig> config;
  std::string working_directory;

  std::string catalog;
  bool is_plain_folder = false;  // the user named a folder of the host, so it must exist
  std::vector<std::string> template_folders;
  bool names_templates = false;  // they are the user's, not the default
  // The PATH that commands get. Outside a whole system, interpreters are checked only if it is set.
  std::optional<std::string> search_path;
  ScanOptions scan;
};

// Throws Error if a template folder cannot be opened, or the catalog where it must exist.
[[nodiscard]] Survey survey(const Subject& subject, Purpose purpose, const Workers& workers);

}  // namespace assertcat::audit
