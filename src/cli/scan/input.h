// The options that say what to scan, which walk, list, build and audit share.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cli/command.h"
#include "model/image_config.h"
#include "scan/scan.h"

namespace assertcat::cli {

// One tree of files: the host's, a root folder or an image.
struct Tree {
  std::string image;  // its name, where there are several
  std::shared_ptr<const FileSystem> files;
  bool is_whole_system = false;       // from --root or --image
  std::optional<ImageConfig> config;  // from --image
  std::string working_directory;      // where the user's relative paths start

  [[nodiscard]] std::string absolute(std::string_view path) const;
};

struct Input {
  std::vector<std::string> paths;  // folders and files; none for the default catalog
  std::string root;
  std::vector<std::string> images;  // each FILE or FILE:NAME
  std::string platform;
  BuildOptions build;
  bool no_shortcuts = false;
  bool reads_sources = false;  // set by add_scan_options()
  bool reads_programs = false;

  // CATALOG and where it lies.
  void add_tree_options(Usage& usage);
  // How sources are read.
  void add_scan_options(Usage& usage);

  // Takes the paths that name saved images for --image. Throws Error if only some do.
  void recognize_images();

  [[nodiscard]] std::vector<Tree> open(const Context& context) const;
  [[nodiscard]] ScanOptions scan_options(const Tree& tree, const Context& context) const;
};

}  // namespace assertcat::cli
