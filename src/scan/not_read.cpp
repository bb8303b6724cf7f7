#include "scan/not_read.h"

#include <algorithm>
#include <map>

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringSet.h>

#include "languages/registry.h"
#include "languages/unread_forms.h"
#include "support/text.h"
#include "trees/path.h"

namespace assertcat {
namespace {

constexpr uint64_t kMaxBytes = uint64_t{1} << 30;

bool is_in_installed_package(std::string_view path) {
  return contains(path, "site-packages/") || contains(path, "dist-packages/") ||
         contains(path, "node_modules/") || contains(path, "cargo/registry/") ||
         contains(path, "rustup/toolchains/");
}

// Tells whether a source's classes are among those in which a front end found calls.
class CompiledClasses {
 public:
  CompiledClasses(const Catalog& found, const Language* language) {
    const auto add_class = [&](const std::string& name) {
      classes_.insert(name.empty() ? "Program" : name);
    };
    for (const Site& site : found.sites) {
      if (site.language != language) continue;
      std::string package(parent_of(site.source));
      std::ranges::replace(package, '/', '.');
      if (lies_in_its_package(site.source)) {
        packages_by_file_[file_name_of(site.source)].insert(package);
      } else {
        add_class(site.class_name);
      }
    }
    for (const UnresolvedSite& site : found.unresolved) {
      if (site.language != language) continue;
      for (const llvm::StringRef part : llvm::split(site.class_name, '.')) add_class(part.str());
    }
  }

  [[nodiscard]] bool include(std::string_view path, std::string_view text) const {
    const llvm::StringRef name = file_name_of(path);
    if (const auto packages = packages_by_file_.find(name); packages != packages_by_file_.end()) {
      for (const llvm::StringRef package : packages->second.keys()) {
        if (package.empty() || contains(text, "package " + package.str())) return true;
      }
    }
    llvm::SmallVector<llvm::StringRef> words;
    llvm::SplitString(text, words, " \t\r\n:;{(<");
    for (size_t index = 1; index < words.size(); ++index) {
      const bool is_declared = llvm::is_contained(
          {"class", "struct", "record", "interface", "enum", "object", "Class", "Module"},
          words[index - 1]);
      if (is_declared && classes_.contains(words[index])) return true;
    }
    return classes_.contains(name.split('.').first);
  }

 private:
  llvm::StringMap<llvm::StringSet<>> packages_by_file_;
  llvm::StringSet<> classes_;
};

}  // namespace

void NotReadFinder::observe(const std::string& real_path, std::string_view bytes) {
  if (!may_mix_in_unread_form(bytes)) return;
  const std::scoped_lock lock(mutex_);
  suspects_.insert(real_path);
}

void NotReadFinder::search_ahead(const FileSystem& files, const Walk& walked,
                                 const Workers& workers) {
  if (shortcuts_ == Shortcuts::kOff) return;
  std::vector<const WalkEntry*> entries;
  for (const WalkEntry& entry : walked.entries) {
    const bool has_front_end = entry.selected() && entry.language->is_read();
    if (!has_front_end && must_search(entry)) entries.push_back(&entry);
  }
  workers.for_each("Searching other sources", entries.size(), [&](size_t item, unsigned) {
    const std::string& path = entries[item]->target;
    const ErrorOr<std::string> text = files.read(path, kMaxBytes);
    if (!text || find_unread_use(path, *text)) return;
    const std::scoped_lock lock(mutex_);
    cleared_.insert(path);
  });
}

bool NotReadFinder::must_search(const WalkEntry& entry) const {
  if (entry.ignored == Ignored::kOtherType) {
    if (!entry.has_shebang && !may_have_unread_form(entry.target)) return false;
  } else if (!entry.selected() || entry.language->form == Language::Form::kCompiled) {
    return false;
  } else if (entry.language->is_read() && shortcuts_ == Shortcuts::kOn) {
    if (!suspects_.contains(entry.target)) return false;
  }
  return !is_in_installed_package(entry.path);
}

std::vector<Observation> NotReadFinder::find(const FileSystem& files, const Walk& walked,
                                             const Catalog& found, const Workers& workers) const {
  std::vector<const WalkEntry*> entries;
  llvm::DenseSet<llvm::StringRef> real_paths;
  for (const WalkEntry& entry : walked.entries) {
    if (!must_search(entry) || cleared_.contains(entry.target)) continue;
    if (real_paths.insert(entry.target).second) entries.push_back(&entry);
  }
  if (entries.empty()) return {};
  // A front end may have come to a file of no language, as by an #include.
  llvm::DenseSet<llvm::StringRef> with_sites;
  for (const Site& site : found.sites) with_sites.insert(site.location.file);
  std::erase_if(entries, [&](const WalkEntry* entry) {
    return !entry->selected() && with_sites.contains(entry->path);
  });

  std::map<const Language*, CompiledClasses> compiled;
  for (const Language* language : all_languages()) {
    if (language->form == Language::Form::kCompiled)
      compiled.try_emplace(language, found, language);
  }
  std::vector<std::optional<Observation>> results(entries.size());
  workers.for_each("Searching other sources", entries.size(), [&](size_t item, unsigned) {
    const WalkEntry& entry = *entries[item];
    const ErrorOr<std::string> text = files.read(entry.target, kMaxBytes);
    if (!text) {
      // A front end has spoken for its own file.
      if (entry.selected() && entry.language->is_read()) return;
      results[item] = {{.file = entry.path},
                       Observation::Type::kUnreadable,
                       describe_read_error(text.getError(), kMaxBytes)};
      return;
    }
    const std::optional<UnreadUse> use = find_unread_use(entry.target, *text);
    if (!use) return;
    if (use->compiles_to != nullptr && compiled.at(use->compiles_to).include(entry.target, *text))
      return;
    results[item] = {{.file = entry.path, .line = use->line},
                     Observation::Type::kNotRead,
                     std::string(use->description)};
  });
  std::vector<Observation> observations;
  for (std::optional<Observation>& result : results) {
    if (result) observations.push_back(std::move(*result));
  }
  return observations;
}

bool leaves_file_unread(const Observation& seen) {
  using enum Observation::Type;
  return seen.type == kNotRead || seen.type == kUnreadable || seen.type == kSyntaxError;
}

size_t count_files_not_read(const Catalog& catalog) {
  std::set<Location> files;
  for (const Observation& seen : catalog.observations) {
    if (leaves_file_unread(seen)) files.insert({seen.location.image, seen.location.file});
  }
  return files.size();
}

}  // namespace assertcat
