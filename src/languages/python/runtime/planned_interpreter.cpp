// The Python of an image that is not built yet, by its base image and the steps that install.
#include <array>

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include "languages/python/bounds.h"
#include "languages/python/runtime/sdk_imports.h"
#include "languages/python/syntax/words.h"
#include "languages/python_plan.h"
#include "source/source_text.h"
#include "trees/dockerfile/base_images.h"

namespace assertcat::python {
namespace {

using dockerfile::Entry;
using dockerfile::is_known;
using dockerfile::Plan;
using dockerfile::RanCommand;
using llvm::StringRef;
using llvm::VersionTuple;

struct Distribution {
  std::string_view repository;
  std::string_view tags;  // up to a "-"
  unsigned minor;         // of its python3
};

constexpr std::array<Distribution, 8> kDistributions = {{
    {"debian", "10 buster", 7},
    {"debian", "11 bullseye", 9},
    {"debian", "12 bookworm", 11},
    {"debian", "13 trixie", 13},
    {"ubuntu", "18.04 bionic", 6},
    {"ubuntu", "20.04 focal", 8},
    {"ubuntu", "22.04 jammy", 10},
    {"ubuntu", "24.04 noble", 12},
}};

// Nothing for an image of which it is not known what Python it has. Empty for any version.
std::optional<VersionTuple> version_in_image(StringRef image) {
  const std::string repository = dockerfile::repository_of(image);
  const StringRef tag =
      StringRef(file_name_of(image.split('@').first)).split(':').second.split('-').first;
  if (repository == "python" || repository.ends_with("/library/python")) {
    VersionTuple version;
    if (version.tryParse(tag) || !version.getMinor()) return VersionTuple();
    return VersionTuple(version.getMajor(), *version.getMinor());
  }
  for (const Distribution& row : kDistributions) {
    const StringRef release = repository == "debian" ? tag.split('.').first : tag;
    if (row.repository == repository && is_among(row.tags, release)) {
      return VersionTuple(3, row.minor);
    }
  }
  return repository == "debian" || repository == "ubuntu" ? std::optional(VersionTuple())
                                                          : std::nullopt;
}

// Without `python -m`.
llvm::ArrayRef<std::string> words_of(const RanCommand& command) {
  const llvm::ArrayRef<std::string> words = command.arguments;
  return words.drop_front(words.size() > 2 && words[1] == "-m" ? 2 : 0);
}

StringRef program_of(const RanCommand& command) {
  return StringRef(file_name_of(words_of(command).front())).rtrim("0123456789.");
}

bool installs_python(const RanCommand* command) {
  return program_of(*command).starts_with("apt") &&
         llvm::any_of(command->arguments,
                      [](StringRef word) { return word.starts_with("python3") || word == "pip"; });
}

bool may_bring_another_python(const RanCommand& command) {
  if (is_among("uv conda mamba micromamba pyenv hatch pdm update-alternatives",
               program_of(command))) {
    return true;
  }
  return program_of(command).starts_with("apt") &&
         llvm::any_of(command.arguments, [](StringRef word) {
           return word.contains("python3.") || word == "-t" || word == "dist-upgrade" ||
                  !is_known(word);
         });
}

bool may_hold_another_python(const Plan& plan, const std::string& folder) {
  if (!folder.starts_with('/')) return false;
  const dockerfile::Lookup python = plan.files.look_up(folder + "/python3");
  if (python.entry || python.uncertainty.reaches_anything() || !is_known(folder)) return true;
  for (std::string_view above = folder; above.size() > 1; above = parent_of(above)) {
    const auto entry = plan.files.look_up(above).entry;
    if (entry && entry->is_opaque()) return true;
  }
  return false;
}

// What pip is told to install. A package of the index is taken not to need the SDK.
class Requests {
 public:
  void add(const RanCommand& command) {
    const StringRef program = program_of(command);
    if (is_among("uv poetry pipenv pdm hatch pipx conda mamba micromamba maturin", program)) {
      may_have_sdk = true;
      pinned.reset();
    }
    const llvm::ArrayRef<std::string> words = words_of(command);
    const auto* const verb = llvm::find(words, "install");
    if (program != "pip" || verb == words.end()) return;
    add_words({verb + 1, words.end()}, command, command.working_directory);
  }

  bool may_have_sdk = false;
  std::optional<VersionTuple> pinned;

 private:
  void add_words(const std::vector<std::string>& words, const RanCommand& command,
                 std::string_view folder) {
    for (size_t at = 0; at < words.size(); ++at) {
      StringRef word = words[at];
      if (word == "-r" || word == "--requirement") {
        if (++at < words.size()) add_file(words[at], command, folder);
      } else if (word.consume_front("--requirement=") || word.consume_front("-r")) {
        add_file(word, command, folder);
      } else if (word.contains_insensitive("antithesis") || !is_known(word) ||
                 word.starts_with(".") || word.find_first_of("/@$") != StringRef::npos ||
                 word.ends_with(".whl") || word.ends_with(".gz") || word == "--group") {
        may_have_sdk = true;
        VersionTuple version;
        const bool is_pin = word.consume_front("antithesis==") && !version.tryParse(word);
        pinned = is_pin && command.is_certain ? std::optional(version) : std::nullopt;
      }
    }
  }

  void add_file(std::string_view name, const RanCommand& command, std::string_view folder) {
    constexpr int kMaxFiles = 64;
    const dockerfile::Lookup file = command.files.look_up(dockerfile::absolute_path(folder, name));
    const bool is_settled = file.entry && file.entry->has_known_content() &&
                            file.entry->changes.edit == nullptr && ++files_read_ < kMaxFiles;
    ErrorOr<std::string> bytes = std::errc::no_such_file_or_directory;
    if (is_settled) bytes = command.files.read(file.path, kMaxFileBytes);
    const SourceText source = normalize_source(bytes ? std::move(*bytes) : "");
    if (!bytes || !source.error.empty()) {
      may_have_sdk = true;
      pinned.reset();
      return;
    }
    llvm::SmallVector<StringRef> words;
    for (const StringRef line : llvm::split(source.text, '\n')) {
      if (!line.ltrim().starts_with("#")) llvm::SplitString(line.split(" #").first, words);
    }
    add_words({words.begin(), words.end()}, command, parent_of(file.path));
  }

  int files_read_ = 0;
};

bool may_hold_anything(const Plan& plan) {
  bool may = plan.files.root().opening.reaches_anything();
  for_each_entry(plan.files.root(), "/", [&](const std::string& path, const Entry& entry) {
    // A virtual environment is empty until something installs into it.
    const bool is_environment = entry.opening.step != nullptr &&
                                entry.placed_by == entry.opening.step &&
                                entry.opening.step->text.starts_with("RUN") &&
                                contains(entry.opening.step->text, "-m venv");
    may = may || path.ends_with("-packages") ||
          (!is_environment && (entry.is_opaque() || entry.opening.reaches_anything()));
  });
  return may;
}

// The FROM at the start of a stage's chain.
const dockerfile::Step* base_of(const dockerfile::FileTree& files) {
  const auto folder = files.look_up("/usr/include").entry;
  return folder ? folder->made_by : nullptr;
}

// Whether what another stage has installed may have been copied in.
bool may_have_foreign_packages(const Plan& plan) {
  const dockerfile::Step* base = base_of(plan.files);
  bool may = base == nullptr ||
             llvm::any_of(std::array{"PYTHONPATH", "PYTHONUSERBASE", "PYTHONHOME"},
                          [&](const char* name) { return plan.config.environment.contains(name); });
  for_each_entry(plan.files.root(), "/", [&](StringRef path, const Entry& entry) {
    const dockerfile::Step* opener = entry.opening.step;
    if (opener == nullptr || opener == base) return;
    const bool is_copied = entry.placed_by != nullptr && contains(entry.placed_by->text, "--from");
    const bool was_built_in = !StringRef(opener->text).starts_with_insensitive("FROM");
    may = may || is_among("usr root home lib", path.drop_front().split('/').first) ||
          (is_copied && (was_built_in || (entry.is_folder() && entry.children.empty())));
  });
  return may;
}

}  // namespace

std::optional<PlannedInterpreter> plan_interpreter(const Plan& plan, SdkPlaces& places) {
  Requests requests;
  const bool counts_other_stages = may_have_foreign_packages(plan);
  for (const RanCommand* command : plan.history.commands) {
    if (counts_other_stages || base_of(command->files) == base_of(plan.files))
      requests.add(*command);
  }
  const bool is_followed = plan.history.unfollowed.empty();
  if (requests.pinned && is_followed && places.sdks.empty()) {
    places.sdks.push_back({requests.pinned->getAsString(), "site-packages", *requests.pinned});
  }
  const std::optional<VersionTuple> version = version_in_image(plan.base);
  const bool is_official = dockerfile::repository_of(plan.base).ends_with("python");
  if (!version || (!is_official && llvm::none_of(plan.history.commands, installs_python))) {
    return std::nullopt;
  }
  const auto path = plan.config.environment.find("PATH");
  const std::string folders =
      "/usr/local/bin:/usr/bin:" + (path == plan.config.environment.end() ? "" : path->second);
  const bool is_of_base =
      llvm::none_of(llvm::make_pointee_range(plan.history.commands), may_bring_another_python) &&
      llvm::none_of(llvm::split(folders, ':'),
                    [&](StringRef folder) { return may_hold_another_python(plan, folder.str()); });
  const Interpreter interpreter{
      .name = "the Python of " + StringRef(plan.base).split('@').first.str(),
      .version = is_of_base ? *version : VersionTuple(),
      .lacks_sdk = !requests.may_have_sdk && is_followed && !may_hold_anything(plan) &&
                   llvm::none_of(places.folders, [&](const std::string& folder) {
                     return holds_sdk(plan.files, folder, places);
                   })};
  if (!is_official) return PlannedInterpreter{interpreter, {"python3", "/usr/bin/python3"}};
  return PlannedInterpreter{
      interpreter, {"python", "python3", "/usr/local/bin/python", "/usr/local/bin/python3"}};
}

}  // namespace assertcat::python
