// The options of `run`: from the user's words to settings, and back to a command line.
#pragma once

#include "cli/scan/input.h"
#include "cli/scan/manifest_checks.h"
#include "run/plan/settings.h"

namespace assertcat::cli {

struct RunOptions {
  std::vector<std::string> templates;
  std::vector<std::string> compose_files;
  bool kills_command_containers = false;
  std::vector<std::string> catalogs;
  Input input;  // how sources are read
  ManifestChecks checks;
  std::string output;
  std::string configured_output;  // by assertcat.toml
  std::optional<uint64_t> seed;
  std::optional<uint64_t> timelines;
  std::optional<uint64_t> only_timeline;
  std::vector<std::string> services;
  std::vector<std::string> ports;
  std::vector<std::string> faults;
  std::string fault_length;
  std::vector<std::string> excluded_from_faults;
  std::string ready;
  std::vector<std::string> template_names;
  bool has_no_voidstar = false;
  run::Settings settings;  // takes the times directly

  void add_options(Usage& usage);

  // Whether they name either templates or a compose file. Throws Error if not.
  void require_one_backend() const;

  // Fills in the rest of `settings`, whose templates are known by now. Throws Error.
  void complete_settings(const Context& context);

  // For a folder that is to be made in `parent`. Among templates, only a helper's name keeps it
  // from being taken for one next time.
  [[nodiscard]] std::string name_for_own_folder(const std::string& name,
                                                const std::string& parent) const;

  // The words after "run" that make the same choices.
  [[nodiscard]] std::vector<std::string> repeat_arguments(const Context& context) const;
};

// A shell command with these arguments, on one line.
[[nodiscard]] std::string run_command_line(std::span<const std::string> arguments);

}  // namespace assertcat::cli
