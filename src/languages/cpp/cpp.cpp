#include "languages/cpp/cpp.h"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "languages/cpp/flags/compile_commands.h"
#include "languages/cpp/index/system_wrappers.h"
#include "languages/cpp/schedule/configurations.h"
#include "languages/cpp/schedule/merge.h"
#include "languages/cpp/schedule/rounds.h"
#include "languages/cpp/schedule/switches.h"
#include "languages/cpp/schedule/unused_functions.h"
#include "support/error.h"
#include "support/text.h"

namespace assertcat::cpp {
namespace {

Flags own_flags(const BuildOptions& options) {
  Flags flags{.folders = options.include_folders};
  for (const std::string& text : options.defines) flags.macros.push_back({text, true});
  for (const std::string& text : options.undefines) flags.macros.push_back({text, false});
  if (options.standard.empty()) return flags;
  if (!language_of_standard(options.standard)) {
    throw Error(fmt::format("--std {} is no C++ or C standard: give one such as c++20 or gnu17",
                            printable(options.standard)));
  }
  flags.dialect.standard = options.standard;
  return flags;
}

std::vector<MacroFlag> all_macros(std::span<const Command> commands, const Flags& own) {
  std::set<MacroFlag> macros(own.macros.begin(), own.macros.end());
  for (const Command& command : commands) {
    macros.insert(command.flags.macros.begin(), command.flags.macros.end());
  }
  return {macros.begin(), macros.end()};
}

Catalog extract(const Sources& sources, const Workers& workers) {
  const BuildOptions& options = sources.build;
  if (sources.own.empty() && !has_compile_commands(sources)) return {};
  const Flags own = own_flags(options);
  const bool commands_decide = !options.compile_commands.empty();
  Files files(sources);
  std::vector<std::string> notes;
  const std::vector<Command> commands = read_commands(sources, files, notes);
  Prefiltered prefiltered = prefilter(files, commands, own, workers);
  if (prefiltered.candidates.empty()) return {.observations = files.unreadable()};
  if (commands_decide &&
      llvm::none_of(commands, [](const Command& command) { return command.file->in_catalog; })) {
    notes.emplace_back("the compile commands name no C++ or C file of the catalog");
  }

  std::optional<Project> project;
  do {
    project.emplace(files, prefiltered, all_macros(commands, own), workers);
  } while (adopt_system_wrappers(prefiltered, project->macros()));
  Configurations configurations(*project, own, !options.standard.empty());
  const std::vector<MacroFlag> switches =
      commands_decide ? std::vector<MacroFlag>()
                      : find_switches(*project, commands, configurations, notes);
  std::vector<Reading> readings = read_in_rounds(*project, {commands, commands_decide, switches},
                                                 configurations, sources.shortcuts, workers);
  leave_out_unused_functions(*project, readings, workers);
  Catalog catalog = merge(std::move(readings));
  llvm::append_range(catalog.observations, files.unreadable());
  catalog.notes = std::move(notes);
  return catalog;
}

constexpr std::string_view kAdvice =
    "use a literal message, or give the build's flags with -p, -I or -D";

}  // namespace

const Language kLanguage{.name = "cpp",
                         .title = "C++",
                         .endings = kEndings,
                         .form = Language::Form::kBuilt,
                         .declarer = Language::Declarer::kProgram,
                         .spellings = Spellings(Spellings::Case::kUpper),
                         .advice = kAdvice,
                         .extract = extract};

// A program that uses the C SDK logs no declarations. They lie in a section of its binary.
const Language kCLanguage{.name = "c",
                          .title = "C",
                          .endings = kCEnding,
                          .form = Language::Form::kBuilt,
                          .declarer = Language::Declarer::kPlatform,
                          .spellings = Spellings(Spellings::Case::kUpper, "ANTITHESIS_"),
                          .advice = kAdvice,
                          .extract = extract};

}  // namespace assertcat::cpp
