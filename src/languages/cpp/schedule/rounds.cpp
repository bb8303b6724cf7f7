#include "languages/cpp/schedule/rounds.h"

#include <algorithm>
#include <array>

#include "languages/cpp/schedule/schedule.h"

namespace assertcat::cpp {
namespace {

using CommandsByPath = std::map<std::string_view, const Command*>;

// A file with no command of its own borrows one from a neighbour in path order.
const Command* nearest_command(const File& file, const CommandsByPath& commands) {
  if (commands.empty()) return nullptr;
  const auto after = commands.lower_bound(file.real_path);
  if (after == commands.begin()) return after->second;
  const auto before = std::prev(after);
  const auto shared = [&](std::string_view path) {
    return std::ranges::mismatch(path, file.real_path).in1 - path.begin();
  };
  return after != commands.end() && shared(after->first) > shared(before->first) ? after->second
                                                                                 : before->second;
}

class Rounds {
 public:
  Rounds(const Project& project, const Build& build, Configurations& configurations)
      : project_(project), build_(build), configurations_(configurations) {
    for (const File* file : project.members()) {
      members_.insert(file);
      for (const File* header : project_.node(*file).includes) {
        if (header != file) included_.insert(header);
      }
    }
    for (const Command& command : build.commands) {
      built_.insert(command.file);
      commands_[command.language()].try_emplace(command.file->real_path, &command);
    }
  }

  std::vector<Reading> read(Shortcuts shortcuts, const Workers& workers) {
    const auto counts = [&](const File& file) {
      return members_.contains(&file) ||
             (shortcuts == Shortcuts::kOff && !project_.node(file).system);
    };
    const auto is_source = [&](const File& file) {
      return file.is_source && !built_.contains(&file) && counts(file);
    };
    const LeftOut unbuilt = build_.commands_decide ? LeftOut::kNotBuilt : LeftOut::kNo;
    Schedule schedule(project_, shortcuts, workers);

    std::vector<Unit> units;
    for (const Command& command : build_.commands) {
      if (!counts(*command.file)) continue;
      const bool spelled = build_.commands_decide && !command.flags.rewrites_file_names;
      units.push_back({command.file,
                       &configurations_.of(&command, command.language(), build_.switches),
                       spelled ? std::string_view(command.spelling) : ""});
    }
    if (build_.commands_decide) schedule.read(std::exchange(units, {}));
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
        return project_.member(file).examined &&
               (fragments || project_.files().outline(file).is_read_once()) &&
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
    return !build_.commands_decide &&
           llvm::any_of(project_.files().outline(file).includes,
                        [&](const Outline::Include& include) {
                          const auto starts = [&](std::string_view start) {
                            return llvm::StringRef(include.header).starts_with_insensitive(start);
                          };
                          return !include.conditional && llvm::any_of(kStarts, starts) &&
                                 !project_.can_find(include, file);
                        });
  }

  std::vector<Unit> units_for(LeftOut left_out, llvm::function_ref<bool(const File&)> select) {
    std::vector<Unit> units;
    for (const File* file : project_.files().sources()) {
      if (project_.node(*file).is_sdk || !select(*file)) continue;
      const ReadAs language = project_.language_of(*file);
      const Command* command = nearest_command(*file, commands_[language]);
      units.push_back(
          {file, &configurations_.of(command, language, build_.switches), "", left_out});
    }
    return units;
  }

  const Project& project_;
  const Build& build_;
  Configurations& configurations_;
  llvm::DenseSet<const File*> members_;
  llvm::DenseSet<const File*> included_;
  llvm::DenseSet<const File*> built_;
  std::map<ReadAs, CommandsByPath> commands_;
};

}  // namespace

std::vector<Reading> read_in_rounds(const Project& project, const Build& build,
                                    Configurations& configurations, Shortcuts shortcuts,
                                    const Workers& workers) {
  return Rounds(project, build, configurations).read(shortcuts, workers);
}

}  // namespace assertcat::cpp
