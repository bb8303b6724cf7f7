// The options of `run`: from the user's words to settings, and back to a command line.
#pragma once

#include "cli/command.h"
#include "run/settings.h"

namespace assertcat::cli {

struct RunOptions {
  std::vector<std::string> templates;
  std::vector<std::string> catalogs;
  std::string output;
  std::optional<uint64_t> seed;
  std::optional<uint64_t> timelines;
  std::optional<uint64_t> only_timeline;
  std::vector<std::string> services;
  std::vector<std::string> ports;
  std::vector<std::string> faults;
  run::Settings settings;  // takes the times directly

  [[nodiscard]] std::vector<Option> describe();

  // Fills in the rest of `settings`, whose templates are known by now. Throws Error.
  void complete_settings(const Context& context);

  // A shell command that makes the same choices.
  [[nodiscard]] std::string repeat_command(const Context& context) const;
};

}  // namespace assertcat::cli
