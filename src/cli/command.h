// A command describes its options as data. Only arguments.cpp sees the parsing library, which is
// slow to compile.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "model/waiver.h"
#include "support/environment.h"
#include "support/progress.h"
#include "support/terminal.h"
#include "support/workers.h"

namespace assertcat {
struct DescribedWrapper;
}  // namespace assertcat

namespace assertcat::cli {

enum class ExitCode { kDone = 0, kInputAtFault = 1, kCouldNotRun = 2 };

struct Option {
  using Target =
      std::variant<bool*, unsigned*, std::optional<uint64_t>*, double*, std::string*,
                   std::vector<std::string>*, std::vector<DescribedWrapper>*, std::vector<Waiver>*>;

  std::string names;       // "-o,--output"; "CATALOG" if positional; empty if only a setting
  std::string value_name;  // "DIR"; empty for a flag or a positional argument
  std::string help;
  Target target;  // holds the default until the option is given
  std::vector<std::string> choices;
  bool required = false;
  std::string setting;  // its key in assertcat.toml, such as "exclude" or "run.seed", if it has one
};

struct Usage {
  std::string name;
  std::string summary;   // one line
  std::string examples;  // lines, each indented by two spaces
  std::vector<std::string> formats = {"text", "json"};
  std::vector<Option> options;
  // Gets the words after "--" as they are. The parser would split one like "[a,b]".
  std::vector<std::string>* trailing = nullptr;
  // The common options, by long name, that change nothing here. They are accepted but not shown.
  std::vector<std::string_view> unused;
};

// The options that every command has.
struct CommonOptions {
  std::string format = "text";
  std::string color = "auto";
  std::string config_file;    // as --config gave it
  std::string config_folder;  // the one folder of the host that is scanned, if there is one
  std::vector<std::string> given_settings;  // those that the command line has replaced
  unsigned jobs = 0;
  std::vector<std::string> excludes;
  std::vector<Waiver> waivers;
  bool quiet = false;
  bool verbose = false;
  bool strict = false;  // the command's own --strict: warnings fail it, so -q must show them
};

// All that a command may use of the world outside.
struct Context {
  Terminal out;  // results
  Terminal err;  // diagnostics
  const Environment& environment;
  const CommonOptions& options;
  Progress& progress;
  Workers workers;

  // Each prints one line to stderr, escaped for the terminal, unless -q hides it.
  void note(std::string_view text) const;
  void warn(std::string_view text) const;
  // Whatever -q says.
  void error(std::string_view text) const;
};

// "LABEL: TEXT", escaped for a terminal and for a log.
void print_diagnostic(const Terminal& err, Paint paint, std::string_view label,
                      std::string_view text);

class Command {
 public:
  virtual ~Command() = default;
  // The options point into the command.
  virtual Usage usage() = 0;
  // Throws Error where it cannot run.
  virtual ExitCode run(Context& context) = 0;
};

// Every command, in the order of the help.
[[nodiscard]] std::vector<std::unique_ptr<Command>> make_commands();

std::unique_ptr<Command> make_completion_command();
std::unique_ptr<Command> make_help_command();
std::unique_ptr<Command> make_walk_command();
std::unique_ptr<Command> make_list_command();
std::unique_ptr<Command> make_build_command();
std::unique_ptr<Command> make_audit_command();
std::unique_ptr<Command> make_explain_command();
std::unique_ptr<Command> make_register_command();
std::unique_ptr<Command> make_report_command();
std::unique_ptr<Command> make_run_command();
std::unique_ptr<Command> make_replay_command();
std::unique_ptr<Command> make_stop_faults_command();

}  // namespace assertcat::cli
