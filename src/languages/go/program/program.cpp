#include "languages/go/program/program.h"

#include <algorithm>

#include <fmt/core.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringExtras.h>

#include "support/text.h"
#include "trees/path.h"

namespace assertcat::go {
namespace {

using llvm::StringRef;

constexpr uint64_t kMaxFileBytes = uint64_t{64} << 20;
constexpr std::string_view kEnablingTag = "enable_antithesis_sdk";
constexpr std::string_view kDisablingTag = "no_antithesis_sdk";

bool is_hidden_name(StringRef name) { return name.starts_with(".") || name.starts_with("_"); }

bool is_in_module_cache(std::string_view path) {
  return StringRef(path).split("pkg/mod/").second.contains("@v");
}

// To Go a carriage return alone is a space, and ends neither a line nor a comment.
SourceText normalize_go(std::string bytes) {
  if (!contains(bytes, "\r") || looks_like_utf16(bytes)) return normalize_source(std::move(bytes));
  SourceText source;
  for (const StringRef line : llvm::split(without_bom(bytes), '\n')) {
    (source.text += line.rtrim('\r')) += '\n';
  }
  source.text.pop_back();
  return source;
}

bool is_generated_catalog(const File& file, std::string_view text) {
  return file.source.real_path.ends_with("antithesis_catalog.go") &&
         contains(text, "// Assertion Catalog");
}

// Empty if the package is in no module.
std::string import_path_of(const Package& package) {
  const Module* module = package.module;
  if (module == nullptr) return "";
  const std::string& top = package.is_vendored ? module->vendor_folder : module->folder;
  std::string below = StringRef(package.folder).drop_front(top.size()).ltrim('/').str();
  if (package.is_vendored) return below;
  return below.empty() ? module->path : join_path(module->path, below);
}

}  // namespace

Program::Program(const Sources& sources, const Workers& workers, Catalog& catalog)
    : sources_(sources), catalog_(catalog), modules_(sources.files, sources.catalog) {
  for (const SourceFile& source : sources.own) {
    known_files_.insert(source.real_path);
    if (!is_in_module_cache(source.path)) files_.push_back({source});
  }
  if (const size_t cached = sources.own.size() - files_.size(); cached > 0) {
    catalog.notes.push_back(fmt::format(
        "{} not read: `go mod vendor` brings dependencies into the catalog",
        counted(cached, "file of a Go module cache was", "files of a Go module cache were")));
  }
  // Each round brings in the packages outside the catalog that the last one's files import.
  for (size_t done = 0; done < files_.size();) {
    const size_t end = files_.size();
    read_headers(done, workers);
    for (size_t index = done; index < end; ++index) add_to_package(files_[index]);
    for (; done < end; ++done) {
      const Package* package = files_[done].package;
      if (package == nullptr) continue;
      add_files_outside(package->folder);
      for (const BuildList* list : build_lists_of(*package)) {
        for (const ImportSpec& import : files_[done].header.imports) {
          add_files_outside(folder_of(import.path, *list));
        }
      }
    }
  }
  choose_tags();
  for (File& file : files_) judge_constraints(file);
  index_packages();
  link();
  resolve_imports();
  note_stale_copies();
}

std::optional<SourceText> Program::read(File& file) const {
  ErrorOr<std::string> bytes = sources_.files.read(file.source.real_path, kMaxFileBytes);
  if (bytes) return normalize_go(std::move(*bytes));
  file.fault = describe_read_error(bytes.getError(), kMaxFileBytes);
  return std::nullopt;
}

std::string& Program::text_of(File& file) {
  if (file.text) return *file.text;
  std::optional<SourceText> source = read(file);
  if (!source) {
    catalog_.observations.push_back(
        {{.file = file.source.path}, Observation::Type::kUnreadable, file.fault});
  }
  return file.text.emplace(source ? std::move(source->text) + "\n\n" : "");
}

void Program::read_headers(size_t first, const Workers& workers) {
  std::vector<char> failed(files_.size() - first);
  workers.for_each("Reading Go", failed.size(), [&](size_t item, unsigned) {
    File& file = files_[first + item];
    std::optional<SourceText> source = read(file);
    failed[item] = static_cast<char>(!source);
    if (!source || is_generated_catalog(file, source->text)) return;
    file.header = read_header(source->text);
    if (!file.header.is_valid) file.fault = "its package clause or its imports do not parse";
    if (source->was_utf16) file.fault = "it is UTF-16, and Go reads only UTF-8";
    file.names_sdk = !file.header.is_valid && contains(source->text, kAssertPackage);
    for (const ImportSpec& import : file.header.imports) {
      file.names_sdk |= import.path == kAssertPackage || import.path == kLifecyclePackage;
    }
    if (file.names_sdk || sources_.shortcuts == Shortcuts::kOff) file.text = source->text + "\n\n";
  });
  for (size_t item = 0; item < failed.size(); ++item) {
    const File& file = files_[first + item];
    if (failed[item] == 0) continue;
    catalog_.observations.push_back(
        {{.file = file.source.path}, Observation::Type::kUnreadable, file.fault});
  }
}

// What lies in the catalog and was not selected is excluded.
void Program::add_files_outside(const std::string& folder) {
  if (folder.empty() || !listed_folders_.insert(folder).second) return;
  const auto is_excluded = [&](const std::string& path) {
    return sources_.is_excluded && sources_.is_excluded(path);
  };
  if (is_within(folder, sources_.catalog) || is_excluded(folder)) return;
  ErrorOr<std::vector<DirectoryEntry>> entries = sources_.files.list(folder);
  if (!entries) return;
  std::ranges::sort(*entries, {}, &DirectoryEntry::name);
  for (const auto& [name, type] : *entries) {
    if (type != FileType::kRegular || !name.ends_with(".go") || name.ends_with("_test.go"))
      continue;
    const std::string path = join_path(folder, name);
    if (is_excluded(path) || !known_files_.insert(path).second) continue;
    files_.push_back({.source = {path, path}, .is_in_catalog = false});
  }
}

// The SDK's own files, and those that say nothing, get none.
void Program::add_to_package(File& file) {
  if (file.header.package.empty() && !file.names_sdk) return;
  const std::string folder(parent_of(file.source.real_path));
  Package& package = packages_[folder][file.header.package];
  if (package.folder.empty()) {
    const Module* module = modules_.owner_of(folder);
    package = {.folder = folder, .name = file.header.package, .module = module};
    package.is_vendored = module != nullptr && !module->vendor_folder.empty() &&
                          is_within(folder, module->vendor_folder);
    // Only the folders inside the catalog and inside the module count.
    std::string_view real = folder;
    for (std::string_view shown = parent_of(file.source.path);
         !file_name_of(shown).empty() && (module == nullptr || real != module->folder);
         shown = parent_of(shown), real = parent_of(real)) {
      package.is_hidden |= is_hidden_name(file_name_of(shown));
    }
    package.is_hidden |= contains("/" + file.source.path, "/testdata/");
    package.is_sdk = is_within(import_path_of(package), kSdkModule) ||
                     contains(folder + "/", fmt::format("/vendor/{}/", kSdkModule));
  }
  if (package.is_sdk) return;
  if (package.name == "main" && package.module != nullptr && !package.is_hidden &&
      !package.is_vendored) {
    modules_.note_program_in(*package.module);
  }
  file.package = &package;
  package.files.push_back(&file);
}

const std::string& Program::folder_of(const std::string& import_path, const BuildList& list) {
  const auto [entry, is_new] = import_folders_[&list].try_emplace(import_path);
  if (is_new && !is_within(import_path, kSdkModule)) {
    entry->second = modules_.folder_of(import_path, list);
  }
  return entry->second;
}

std::vector<const BuildList*> Program::build_lists_of(const Package& package) const {
  if (package.module == nullptr) return {};
  return modules_.build_lists_of(*package.module);
}

// A folder may also hold its tests' package, and programs that a constraint keeps out.
Package* Program::importable_in(const std::string& folder) {
  const auto found = packages_.find(folder);
  if (found == packages_.end()) return nullptr;
  Package* unbuilt = nullptr;
  for (auto& [name, package] : found->second) {
    if (name == "main" || name.ends_with("_test")) continue;
    const auto is_built = [](const File* file) { return file->left_out == LeftOut::kNo; };
    if (std::ranges::any_of(package.files, is_built)) return &package;
    unbuilt = &package;
  }
  return unbuilt;
}

bool Program::is_stale_copy(const Package& package) {
  return package.is_vendored && !package.is_linked() &&
         modules_.is_stale(import_path_of(package), package.module->vendor_folder,
                           *package.module->build_list);
}

void Program::index_packages() {
  for (const auto& [folder, packages] : packages_) {
    Package* package = importable_[folder] = importable_in(folder);
    if (package == nullptr || package->files.empty()) continue;
    if (!package->is_vendored) {
      lookalikes_[package->module != nullptr ? import_path_of(*package)
                                             : "/" + std::string(file_name_of(folder))] = package;
    } else if (is_stale_copy(*package)) {
      lookalikes_.try_emplace(import_path_of(*package), package);
    }
  }
}

void Program::add_import(File& file, const ImportSpec& spec,
                         std::span<const BuildList* const> lists) {
  const auto& [name, path] = spec;
  llvm::SmallVector<Package*, 2> found;
  for (const BuildList* list : lists) {
    Package* package = importable_.lookup(folder_of(path, *list));
    // Programs that each vendor a module mostly hold the same code.
    const auto is_alike = [&](const Package* other) {
      return modules_.have_same_code(package->folder, other->folder);
    };
    if (package != nullptr && llvm::none_of(found, is_alike)) found.push_back(package);
    if (!found.empty() && left_out_of(file) != LeftOut::kNo) break;
  }
  const bool is_found = !found.empty();
  if (!is_found) {
    Package* lookalike = lookalikes_.lookup(path);
    found.push_back(lookalike != nullptr
                        ? lookalike
                        : lookalikes_.lookup("/" + std::string(file_name_of(path))));
  }
  for (Package* package : found) {
    Import import{.name = name,
                  .path = path,
                  .package = package,
                  .is_proved = package == nullptr || (is_found && found.size() == 1),
                  .is_ambiguous = found.size() > 1};
    if (name.empty()) {
      // A folder's name alone may be a coincidence.
      const bool is_ours = package != nullptr && (is_found || lookalikes_.contains(path));
      import.name = is_ours ? package->name : file_name_of(path);
    }
    if (package != nullptr) package->importers.push_back(&file);
    file.imports.push_back(std::move(import));
  }
}

void Program::resolve_imports() {
  for (File& file : files_) {
    if (file.package == nullptr) continue;
    const bool is_built = left_out_of(file) == LeftOut::kNo && file.package->module != nullptr;
    const std::vector<const BuildList*> lists =
        is_built ? file.package->linked_by : build_lists_of(*file.package);
    for (const ImportSpec& spec : file.header.imports) add_import(file, spec, lists);
    // The name of a package outside the tree is a guess, and must not hide one that is known.
    std::ranges::partition(file.imports, [](const Import& import) {
      return (import.package != nullptr && import.is_proved) || import.is_ambiguous ||
             is_within(import.path, kSdkModule);
    });
  }
}

void Program::choose_tags() {
  for (const std::string& list : sources_.build.tags) {
    llvm::SmallVector<StringRef> tags;
    llvm::SplitString(list, tags, ", ");
    for (const StringRef tag : tags) tags_.emplace(tag);
  }
  const auto needs_tag = [this](const File& file) {
    return file.names_sdk && file.package != nullptr && !why_sdk_is_off(*file.package).empty();
  };
  if (!sources_.build.tags.empty() || std::ranges::none_of(files_, needs_tag)) return;
  tags_.emplace(kEnablingTag);
  catalog_.notes.push_back(
      fmt::format("Go was read with the tag {}, without which this version of the SDK does nothing",
                  kEnablingTag));
}

std::string_view Program::why_sdk_is_off(const Package& package) const {
  if (package.module != nullptr && package.module->sdk_is_off_by_default) {
    return tags_.contains(kEnablingTag)
               ? ""
               : "this version of the SDK does nothing without the tag enable_antithesis_sdk";
  }
  return tags_.contains(kDisablingTag) ? "the tag no_antithesis_sdk turns the SDK off" : "";
}

void Program::judge_constraints(File& file) const {
  const std::string_view name = file_name_of(file.source.real_path);
  const std::optional<bool> holds = constraint_holds(file.header.constraint, tags_);
  if (!holds) file.fault = "its build constraint does not parse";
  if (is_hidden_name(name) || !name.ends_with(".go")) {
    file.left_out = LeftOut::kNotLinked;
  } else if (name.ends_with("_test.go")) {
    file.left_out = LeftOut::kOnlyInTests;
  } else if (!name_allows_build(name, tags_)) {
    file.left_out = LeftOut::kOtherPlatform;
  } else if (holds != true) {
    file.left_out = LeftOut::kBuildConstraint;
  }
}

// Follows the imports of each package that `enters` accepts, as the build of `main` resolves them.
void Program::visit_imported(Package& main, llvm::function_ref<bool(Package&)> enters) {
  if (!enters(main) || main.module == nullptr) return;
  for (std::vector<Package*> pending = {&main}; !pending.empty();) {
    const Package* package = pending.back();
    pending.pop_back();
    for (const File* file : package->files) {
      if (file->left_out != LeftOut::kNo) continue;
      for (const ImportSpec& import : file->header.imports) {
        Package* imported = importable_.lookup(folder_of(import.path, *main.module->build_list));
        if (imported != nullptr && enters(*imported)) pending.push_back(imported);
      }
    }
  }
}

void Program::link() {
  for (File& file : files_) {
    Package* main = file.package;
    if (main == nullptr || main->name != "main" || main->is_linked() || main->is_hidden ||
        main->is_vendored || file.left_out != LeftOut::kNo) {
      continue;
    }
    const BuildList* list = main->module != nullptr ? main->module->build_list : nullptr;
    visit_imported(*main, [list](Package& package) {
      if (llvm::is_contained(package.linked_by, list)) return false;
      package.linked_by.push_back(list);
      return true;
    });
    visit_imported(*main, [main](Package& package) {
      return package.module == main->module && !package.is_vendored &&
             !std::exchange(package.is_instrumented, true);
    });
  }
}

void Program::note_stale_copies() {
  std::vector<const File*> stale;
  for (const File& file : files_) {
    if (file.names_sdk && file.package != nullptr && is_stale_copy(*file.package))
      stale.push_back(&file);
  }
  if (stale.empty()) return;
  catalog_.notes.push_back(
      fmt::format("the build uses another version than that of {} with assertions, such as {}: "
                  "vendor the modules again to list them",
                  counted(stale.size(), "vendored file"), printable(stale.front()->source.path)));
}

LeftOut left_out_of(const File& file) {
  if (file.left_out != LeftOut::kNo) return file.left_out;
  return file.package->is_linked() ? LeftOut::kNo : LeftOut::kNotLinked;
}

bool is_reported(const File& file) {
  return file.is_in_catalog && (!file.package->is_vendored || left_out_of(file) == LeftOut::kNo);
}

}  // namespace assertcat::go
