#include "cpp/cpp.h"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "cpp/compile_commands.h"
#include "cpp/configurations.h"
#include "cpp/merge.h"
#include "cpp/schedule.h"
#include "cpp/switches.h"
#include "support/error.h"
#include "support/text.h"

namespace assertcat::cpp {
namespace {

Flags own_flags(const Options& options) {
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

// Reads first what a compiler is surest to see, so that each file is reported from its best
// context.
class Rounds {
 public:
  Rounds(const Project& project, std::span<const Command> commands, bool commands_decide,
         Configurations& configurations, std::span<const MacroFlag> switches)
      : project_(project),
        commands_(commands),
        commands_decide_(commands_decide),
        configurations_(configurations),
        switches_(switches) {
    for (const File* file : project.members()) {
      members_.insert(file);
      for (const File* header : file->includes) {
        if (header != file) included_.insert(header);
      }
    }
    for (const Command& command : commands) built_.try_emplace(command.file->real_path, &command);
  }

  std::vector<Reading> read(Shortcuts shortcuts, const Workers& workers) {
    const auto counts = [&](const File& file) {
      return members_.contains(&file) || (shortcuts == Shortcuts::kOff && !file.system);
    };
    const auto is_source = [&](const File& file) {
      return file.is_source && !built_.contains(file.real_path) && counts(file);
    };
    const LeftOut unbuilt = commands_decide_ ? LeftOut::kNotBuilt : LeftOut::kNo;
    Schedule schedule(project_, shortcuts, workers);

    std::vector<Unit> units;
    for (const Command& command : commands_) {
      if (!counts(*command.file)) continue;
      const bool spelled = commands_decide_ && !command.flags.rewrites_file_names;
      units.push_back({command.file, &configurations_.of(&command, switches_),
                       spelled ? std::string_view(command.spelling) : ""});
    }
    if (commands_decide_) schedule.read(std::exchange(units, {}));
    llvm::append_range(units, units_for(unbuilt, [&](const File& file) {
                         return is_source(file) && !included_.contains(&file) &&
                                !is_for_other_platform(file);
                       }));
    schedule.read(units);
    schedule.read(units_for(LeftOut::kOtherPlatform, [&](const File& file) {
      return is_source(file) && !included_.contains(&file) && is_for_other_platform(file);
    }));
    schedule.read(units_for(
        unbuilt, [&](const File& file) { return is_source(file) && included_.contains(&file); }));
    schedule.read(units_for(LeftOut::kOrphanHeader, [&](const File& file) {
      return !file.is_source && members_.contains(&file) && !included_.contains(&file);
    }));
    // What is left is included only in branches that are not taken, or in a circle.
    for (const bool fragments : {false, true}) {
      schedule.read(units_for(LeftOut::kOrphanHeader, [&](const File& file) {
        return file.examined && (fragments || project_.files().outline(file).is_read_once()) &&
               !schedule.has_seen(file);
      }));
    }
    return schedule.take_readings();
  }

 private:
  // It cannot be compiled without a header that Linux does not have.
  [[nodiscard]] bool is_for_other_platform(const File& file) const {
    constexpr auto kStarts = std::to_array<std::string_view>(
        {"<windows.h", "<winsock", "<ws2tcpip.h", "<tchar.h", "<mach/", "<mach-o/",
         "<corefoundation/", "<sys/event.h", "<emscripten"});
    return !commands_decide_ &&
           llvm::any_of(project_.files().outline(file).includes,
                        [&](const Outline::Include& include) {
                          const auto starts = [&](std::string_view start) {
                            return llvm::StringRef(include.header).starts_with_insensitive(start);
                          };
                          return !include.conditional && llvm::any_of(kStarts, starts) &&
                                 project_.targets_of(include, file).empty();
                        });
  }

  std::vector<Unit> units_for(LeftOut left_out, llvm::function_ref<bool(const File&)> select) {
    std::vector<Unit> units;
    for (const File* file : project_.files().sources()) {
      if (file->is_sdk || !select(*file)) continue;
      units.push_back({file, &configurations_.of(nearest_command(*file), switches_), "", left_out});
    }
    return units;
  }

  // A file with no command of its own borrows one from a neighbour in path order.
  [[nodiscard]] const Command* nearest_command(const File& file) const {
    if (built_.empty()) return nullptr;
    const auto after = built_.lower_bound(file.real_path);
    if (after == built_.begin()) return after->second;
    const auto before = std::prev(after);
    const auto shared = [&](std::string_view path) {
      return std::ranges::mismatch(path, file.real_path).in1 - path.begin();
    };
    return after != built_.end() && shared(after->first) > shared(before->first) ? after->second
                                                                                 : before->second;
  }

  const Project& project_;
  std::span<const Command> commands_;
  bool commands_decide_;
  Configurations& configurations_;
  std::span<const MacroFlag> switches_;
  llvm::DenseSet<const File*> members_;
  llvm::DenseSet<const File*> included_;
  std::map<std::string_view, const Command*> built_;
};

}  // namespace

Catalog extract(const FileSystem& tree, std::span<const SourceFile> sources, const Options& options,
                Shortcuts shortcuts, const Workers& workers) {
  const Flags own = own_flags(options);
  const bool commands_decide = !options.compile_commands.empty();
  Files files(tree, sources, options);
  const HeaderSearch search(files);
  std::vector<std::string> notes;
  const std::vector<Command> commands = read_commands(options, files, notes);
  const Survey surveyed = survey(files, search, commands, own, workers);
  if (surveyed.suspects.empty()) return {.observations = files.unreadable()};
  if (commands_decide &&
      llvm::none_of(commands, [](const Command& command) { return command.file->in_catalog; })) {
    notes.emplace_back("the compile commands name no C++ file of the catalog");
  }

  const Project project(files, search, surveyed, all_macros(commands, own), workers);
  Configurations configurations(project, own, !options.standard.empty());
  const std::vector<MacroFlag> switches =
      commands_decide ? std::vector<MacroFlag>()
                      : find_switches(project, commands, configurations, notes);
  Catalog catalog = merge(Rounds(project, commands, commands_decide, configurations, switches)
                              .read(shortcuts, workers));
  llvm::append_range(catalog.observations, files.unreadable());
  catalog.notes = std::move(notes);
  return catalog;
}

}  // namespace assertcat::cpp
