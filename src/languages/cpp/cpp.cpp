#include "languages/cpp/cpp.h"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "languages/cpp/flags/compile_commands.h"
#include "languages/cpp/schedule/configurations.h"
#include "languages/cpp/schedule/merge.h"
#include "languages/cpp/schedule/rounds.h"
#include "languages/cpp/schedule/switches.h"
#include "support/error.h"
#include "support/text.h"

namespace assertcat::cpp {
namespace {

Flags own_flags(const BuildOptions& options) {
  Flags flags{.folders = options.include_folders};
  for (const std::string& text : options.defines) flags.macros.push_back({text, true});
  for (const std::string& text : options.undefines) flags.macros.push_back({text, false});
  if (options.standard.empty()) return flags;
  if (!is_cpp_standard(options.standard)) {
    throw Error(fmt::format("--std {} is no C++ standard: give one such as c++20 or gnu++23",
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
  const Prefiltered prefiltered = prefilter(files, commands, own, workers);
  if (prefiltered.candidates.empty()) return {.observations = files.unreadable()};
  if (commands_decide &&
      llvm::none_of(commands, [](const Command& command) { return command.file->in_catalog; })) {
    notes.emplace_back("the compile commands name no C++ file of the catalog");
  }

  const Project project(files, prefiltered, all_macros(commands, own), workers);
  Configurations configurations(project, own, !options.standard.empty());
  const std::vector<MacroFlag> switches =
      commands_decide ? std::vector<MacroFlag>()
                      : find_switches(project, commands, configurations, notes);
  Catalog catalog = merge(read_in_rounds(project, {commands, commands_decide, switches},
                                         configurations, sources.shortcuts, workers));
  llvm::append_range(catalog.observations, files.unreadable());
  catalog.notes = std::move(notes);
  return catalog;
}

}  // namespace

const Language kLanguage{
    .name = "cpp",
    .title = "C++",
    .endings = kEndings,
    .form = Language::Form::kBuilt,
    .declarer = Language::Declarer::kProgram,
    .spellings = Spellings(Spellings::Case::kUpper),
    .advice = "use a literal message, or give the build's flags with -p, -I or -D",
    .extract = extract};

}  // namespace assertcat::cpp
