#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/VersionTuple.h>

#include "languages/go/build/linked_sdk.h"
#include "languages/go_build.h"
#include "support/text.h"
#include "trees/path.h"

namespace assertcat::go {
namespace {

using dockerfile::absolute_path;
using dockerfile::is_known;
using dockerfile::RanCommand;
using llvm::StringRef;

constexpr std::string_view kInstrumentor = "antithesis-go-instrumentor";
constexpr StringRef kFlagsWithValues =
    "C o p asmflags buildmode compiler covermode coverpkg gccgoflags gcflags installsuffix ldflags "
    "mod modfile overlay pgo pkgdir tags toolexec";

std::string variable_of(const RanCommand& command, std::string_view name) {
  const auto found = command.environment.find(name);
  return found == command.environment.end() ? "" : found->second;
}

bool mentions(const RanCommand& command, std::string_view text) {
  return llvm::any_of(command.arguments, [&](const auto& word) { return contains(word, text); });
}

bool is_go(const RanCommand& command, std::string_view verb) {
  const std::vector<std::string>& words = command.arguments;
  return words.size() > 1 && file_name_of(words[0]) == "go" && words[1] == verb;
}

bool runs_instrumentor(const RanCommand& command) {
  return contains(command.arguments[0], kInstrumentor) ||
         ((is_go(command, "run") || is_go(command, "tool")) && mentions(command, kInstrumentor));
}

struct CommandLine {
  std::map<std::string, std::string> flags;
  std::vector<std::string> operands;

  [[nodiscard]] std::string value(const char* flag) const {
    return flags.contains(flag) ? flags.at(flag) : "";
  }
};

// Nothing if a word that is not known may be a flag or a package.
std::optional<CommandLine> parse(const RanCommand& command) {
  const std::string preset = variable_of(command, "GOFLAGS");
  llvm::SmallVector<StringRef> words;
  llvm::SplitString(preset, words);
  llvm::append_range(words, llvm::drop_begin(command.arguments, 2));
  CommandLine line;
  for (size_t at = 0; at < words.size(); ++at) {
    auto [name, value] = words[at].ltrim('-').split('=');
    if (!is_known(name)) return std::nullopt;
    if (!words[at].starts_with("-")) {
      line.operands.push_back(words[at].str());
      continue;
    }
    if (!words[at].contains('=') && at + 1 < words.size() &&
        llvm::is_contained(llvm::split(kFlagsWithValues, ' '), name)) {
      value = words[++at];
    }
    line.flags[name.str()] = value;
  }
  if (line.operands.empty()) line.operands = {"."};
  return line;
}

// What the commands so far have done about the platform's tools.
struct Preparation {
  bool ran_instrumentor = false;
  bool changed_settings = false;  // by `go env -w`
};

class Build {
 public:
  Build(const RanCommand& command, CommandLine line, Preparation preparation, std::string& step)
      : command_(command),
        line_(std::move(line)),
        preparation_(preparation),
        step_(step),
        folder_(absolute_path(command.working_directory, line_.value("C"))),
        modules_(command.files) {
    const std::string tags = line_.value("tags");
    llvm::SmallVector<StringRef> names;
    llvm::SplitString(tags, names, ", ");
    for (const StringRef name : names) tags_.insert(name.str());
  }

  void add_programs(std::vector<BuiltProgram>& programs) {
    if (!is_known(folder_) || line_.flags.contains("n")) return;
    if (line_.operands.front().ends_with(".go")) {
      std::vector<std::string> sources;
      sources.reserve(line_.operands.size());
      for (const std::string& word : line_.operands)
        sources.push_back(absolute_path(folder_, word));
      const std::string name = StringRef(file_name_of(sources.front())).drop_back(3).str();
      add_program(name, sources, programs);
      return;
    }
    for (const std::string& folder : package_folders()) {
      const Module* module = modules_.owner_of(folder);
      std::string_view path = module != nullptr && module->folder == folder ? module->path : folder;
      if (StringRef last = file_name_of(path);
          last.consume_front("v") && !last.empty() && llvm::all_of(last, llvm::isDigit)) {
        path = parent_of(path);
      }
      add_program(std::string(file_name_of(path)), files_of_package(command_.files, folder, tags_),
                  programs);
    }
  }

 private:
  std::vector<std::string> package_folders() {
    std::vector<std::string> folders;
    const Module* module = modules_.owner_of(command_.files.look_up(folder_).path);
    for (StringRef word : line_.operands) {
      const bool is_pattern = word.consume_back("/...");
      std::string folder = absolute_path(folder_, word);
      if (!word.starts_with(".") && !word.starts_with("/")) {
        folder = module == nullptr ? "" : modules_.folder_of(word, *module->build_list);
      }
      const dockerfile::Lookup found = command_.files.look_up(folder);
      if (folder.empty() || !found.is_folder()) continue;
      folders.push_back(found.path);
      if (!is_pattern) continue;
      for_each_entry(*found.entry, found.path, [&](const std::string& path, const auto& entry) {
        const StringRef below = StringRef(path).substr(found.path.size());
        if (entry.is_folder() && !below.contains("/_") && !below.contains("/.") &&
            !below.contains("/testdata") && !below.contains("/vendor") &&
            modules_.owner_of(path) == modules_.owner_of(found.path)) {
          folders.push_back(path);
        }
      });
    }
    return folders;
  }

  // Empty if the program is not kept, or it is not known where.
  [[nodiscard]] std::string output_for(const std::string& name) const {
    if (is_go(command_, "install")) {
      const std::string chosen = variable_of(command_, "GOBIN");
      const std::string home = variable_of(command_, "GOPATH");
      return join_path(!chosen.empty() ? chosen : (home.empty() ? "/go" : home) + "/bin", name);
    }
    const std::string given = line_.value("o");
    const std::string path = absolute_path(folder_, given);
    if (given.empty() &&
        (line_.operands.front().ends_with("...") ||
         (line_.operands.size() > 1 && !line_.operands.front().ends_with(".go")))) {
      return "";
    }
    const bool is_folder = given.ends_with('/') || command_.files.look_up(path).is_folder();
    return is_folder ? join_path(path, name) : path;
  }

  void add_program(const std::string& name, const std::vector<std::string>& sources,
                   std::vector<BuiltProgram>& programs) {
    BuiltProgram program{&command_, output_for(name)};
    if (program.output.empty() || !is_known(program.output)) return;
    program.is_named = program.output == absolute_path(folder_, line_.value("o"));
    if (is_known(variable_of(command_, "GOARCH"))) {
      program.architecture = variable_of(command_, "GOARCH");
    }
    const bool is_plain =
        !sources.empty() && !preparation_.changed_settings && is_known(line_.value("tags")) &&
        llvm::none_of(std::array{"overlay", "modfile"},
                      [&](const char* flag) { return line_.flags.contains(flag); }) &&
        llvm::is_contained({"", "exe", "pie", "default"}, line_.value("buildmode"));
    if (is_plain) judge(sources, program);
    programs.push_back(std::move(program));
  }

  // It is on by default where there is a C compiler, as in Go's Debian images.
  [[nodiscard]] bool has_cgo() const {
    const std::string chosen = variable_of(command_, "CGO_ENABLED");
    if (line_.flags.contains("race") || chosen == "1") return true;
    const auto of_base = command_.files.look_up("/usr/include").entry;
    if (!chosen.empty() || !variable_of(command_, "GOARCH").empty() || !of_base ||
        of_base->made_by == nullptr) {
      return false;
    }
    const StringRef from = of_base->made_by->text;
    return (from.contains(" golang:") || from.contains("/library/golang:")) &&
           !from.contains("alpine") && !from.contains('$');
  }

  void judge(const std::vector<std::string>& sources, BuiltProgram& program) {
    const LinkedSdk sdk = find_linked_sdk(command_.files, modules_, sources, tags_);
    const std::string folder(parent_of(sources.front()));
    const Module* module = modules_.owner_of(folder);
    program.uses_sdk = sdk.is_linked && module != nullptr && !tags_.contains("no_antithesis_sdk") &&
                       (!module->sdk_is_off_by_default || tags_.contains("enable_antithesis_sdk"));
    // The SDK calls C.
    const std::string linking =
        line_.value("ldflags") + variable_of(command_, "CGO_LDFLAGS") + variable_of(command_, "CC");
    program.needs_loader = program.uses_sdk && has_cgo() && is_known(linking) &&
                           !contains(linking, "static") && !contains(linking, "zig");
    if (line_.flags.contains("toolexec")) {
      program.has_coverage = contains(line_.value("toolexec"), "antithesis-go-toolexec") &&
                             variable_of(command_, "ANTITHESIS_SKIP_COVERAGE").empty();
      return;
    }
    // A catalog is one more file, which a build of named files leaves out.
    const bool names_files = line_.operands.front().ends_with(".go");
    program.lacks_catalog = program.uses_sdk && sdk.asserts && !sdk.declares &&
                            (names_files || !preparation_.ran_instrumentor);
    if (!program.lacks_catalog) return;
    if (names_files && !build_whole_package(sources, step_)) return;
    program.cataloging_step =
        fmt::format("RUN go run {}/tools/{}@{} -assert_only {}", kSdkModule, kInstrumentor,
                    tool_version(*module), shell_word(module->folder));
  }

  // False if the folder holds other files, or the step does not spell them out.
  bool build_whole_package(std::vector<std::string> sources, std::string& step) const {
    std::ranges::sort(sources);
    const std::string written = ' ' + llvm::join(line_.operands, " ");
    const size_t at = step.rfind(written);
    if (at == std::string::npos ||
        sources != files_of_package(command_.files, std::string(parent_of(sources[0])), tags_)) {
      return false;
    }
    const std::string folder(parent_of(line_.operands.front()));
    std::string package =
        folder.starts_with('.') || folder.starts_with('/') ? folder : "./" + folder;
    if (line_.value("o").empty()) {
      package = fmt::format("-o {} {}",
                            StringRef(file_name_of(line_.operands[0])).drop_back(3).str(), package);
    }
    step.replace(at + 1, written.size() - 1, package);
    return true;
  }

  // Its catalog must suit the SDK, and before 0.7.0 it served only one program of a module.
  static std::string tool_version(const Module& module) {
    llvm::VersionTuple version;
    const StringRef release = StringRef(module.sdk_version).split('-').first;
    if (release.empty() || version.tryParse(release.drop_front())) return "latest";
    return version < llvm::VersionTuple(0, 7, 2) ? "v0.7.2" : release.str();
  }

  const RanCommand& command_;
  CommandLine line_;
  Preparation preparation_;
  std::string& step_;  // as it must be written, for all the builds in it
  std::string folder_;
  Modules modules_;
  Tags tags_;
};

}  // namespace

std::vector<BuiltProgram> find_built_programs(const dockerfile::History& history) {
  std::vector<BuiltProgram> programs;
  Preparation preparation;
  std::map<const dockerfile::Step*, std::string> steps;
  for (const RanCommand* command : history.commands) {
    if (runs_instrumentor(*command)) preparation.ran_instrumentor = true;
    if (is_go(*command, "env") && (mentions(*command, "GOFLAGS=") || mentions(*command, "CGO_")))
      preparation.changed_settings = true;
    if (!command->is_certain || (!is_go(*command, "build") && !is_go(*command, "install")))
      continue;
    if (std::optional<CommandLine> line = parse(*command)) {
      std::string& step = steps.try_emplace(command->step, command->step->text).first->second;
      Build(*command, std::move(*line), preparation, step).add_programs(programs);
    }
  }
  for (BuiltProgram& program : programs) program.building_step = steps.at(program.command->step);
  return programs;
}

std::vector<InstrumentedCopy> find_instrumented_copies(const dockerfile::History& history) {
  std::vector<InstrumentedCopy> copies;
  for (const RanCommand* command : history.commands) {
    const std::string& last = command->arguments.back();
    if (!command->is_certain || !runs_instrumentor(*command) || command->arguments.size() < 3 ||
        mentions(*command, "assert_only") || last.starts_with('-') ||
        !llvm::all_of(llvm::drop_begin(command->arguments), is_known)) {
      continue;
    }
    copies.push_back({command, absolute_path(command->working_directory, last)});
  }
  return copies;
}

}  // namespace assertcat::go
