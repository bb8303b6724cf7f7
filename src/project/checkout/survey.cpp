#include "project/checkout/survey.h"

#include <utility>

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/SaveAndRestore.h>

#include "languages/registry.h"
#include "project/compose/compose.h"
#include "project/compose/scripts.h"
#include "project/templates.h"
#include "support/text.h"
#include "trees/forwarding_file_system.h"
#include "trees/git/tracked_paths.h"
#include "walk/excludes.h"

namespace assertcat {
namespace {

using dockerfile::Entry;
using dockerfile::IgnoreFile;

// What stands beside "Dockerfile" in its name. None if it is no Dockerfile.
std::optional<llvm::StringRef> qualifier_of(llvm::StringRef name) {
  for (const llvm::StringRef word : {"dockerfile", "containerfile"}) {
    llvm::StringRef rest = name;
    if (rest.consume_back_insensitive(word)) return rest.rtrim(".-_");
    if (!rest.consume_front_insensitive(word) || rest.find_first_of(".-_") != 0) continue;
    // Such as a template of one, or a program that writes one.
    const bool is_other =
        language_by_name(name) != nullptr ||
        llvm::is_contained(
            {".dockerignore", ".bak", ".erb", ".in", ".j2", ".jinja", ".json", ".md", ".orig",
             ".patch", ".sh", ".template", ".tmpl", ".tpl", ".txt", ".yaml", ".yml"},
            extension_of(name));
    // Dockerfile.go builds the Go program, and dockerfile.go is one.
    if (!is_other || (language_by_name(name) != nullptr && llvm::isUpper(name.front()))) {
      return rest.drop_front();
    }
  }
  return std::nullopt;
}

class Surveyor {
 public:
  Surveyor(dockerfile::Listing& listing, const std::vector<std::string>& excludes)
      : listing_(listing), excludes_(excludes) {}

  Survey run(const std::string& folder, const std::set<std::string, std::less<>>& parts) && {
    git_.folder = folder;
    top_ = join_path(folder, "").size();
    if (parts.empty()) visit(*listing_.folder(folder), false);
    for (const std::string& part : parts) visit(*listing_.folder(part), false);
    return std::move(found_);
  }

 private:
  // Of the innermost repository: Git applies no outer one's patterns to a submodule's files.
  struct Repository {
    std::string folder;          // its top, or one in it
    bool is_in_ignored = false;  // a pattern matches the current entry, or a folder above it
    std::optional<git::TrackedPaths> tracked;
    std::vector<std::pair<size_t, IgnoreFile>> ignore_files;  // each with its folder's depth
  };

  // The deepest file that has a pattern for it decides.
  [[nodiscard]] bool is_ignored(bool is_folder) const {
    for (const auto& [depth, patterns] : llvm::reverse(git_.ignore_files)) {
      if (const size_t match = patterns.last_match(std::span(names_).subspan(depth), is_folder)) {
        return patterns.ignores(match);
      }
    }
    return false;
  }

  bool is_tracked(const std::string& path) {
    if (!git_.tracked) {
      const FileSystem& files = listing_.files();
      git_.tracked.emplace(files, top_of_repository(files, git_.folder).value_or(git_.folder));
    }
    return git_.tracked->has(path);
  }

  void visit(const Entry& folder, bool is_in_templates) {
    std::optional<Repository> outer;
    if (folder.children.contains(".git")) outer = std::exchange(git_, Repository{folder.data});
    const size_t outer_files = git_.ignore_files.size();
    if (folder.children.contains(".gitignore")) {
      if (ErrorOr<std::string> text = listing_.read(join_path(folder.data, ".gitignore"))) {
        git_.ignore_files.emplace_back(names_.size(),
                                       IgnoreFile(std::move(*text), IgnoreFile::Dialect::kGit));
      }
    }
    if (!is_in_templates && folder.data.ends_with("/test/v1") && holds_a_command(folder)) {
      found_.template_roots.push_back(folder.data);
      is_in_templates = true;
    }
    bool has_driver = false;
    for (const auto& [name, child] : folder.children) {
      const bool is_link = child->type == FileType::kSymlink;
      const std::string link_path = is_link ? join_path(folder.data, name) : "";
      const std::string& path = is_link ? link_path : child->data;
      if (excludes_.match(std::string_view(path).substr(top_))) continue;
      names_.push_back(name);
      const llvm::SaveAndRestore matches(git_.is_in_ignored,
                                         git_.is_in_ignored || is_ignored(child->is_folder()));
      const bool is_left_out = git_.is_in_ignored && !is_tracked(path);
      if (!is_left_out && child->type == FileType::kRegular) {
        if (compose::may_be_script(name)) found_.scripts.push_back(path);
        found_.files.push_back(&path);
      }
      if (is_left_out) {
        found_.ignored.emplace_back(path, child.get());
      } else if (child->is_folder()) {
        visit(*child, is_in_templates);
      } else if (qualifier_of(name)) {
        found_.dockerfiles.push_back(path);
      } else if (compose::has_yaml_ending(name)) {
        found_.yaml_files.push_back(path);
      } else if (const std::optional<Role> role = role_of(name); role && is_driver(*role)) {
        const Language* language = language_by_name(name);
        has_driver = has_driver || language == nullptr || language->form != Language::Form::kBuilt;
      }
      names_.pop_back();
    }
    if (has_driver && !is_in_templates) found_.driver_folders.push_back(folder.data);
    if (git_.ignore_files.size() > outer_files) git_.ignore_files.pop_back();
    if (outer) git_ = std::move(*outer);
  }

  // An API's version 1 has tests too.
  static bool holds_a_command(const Entry& root) {
    return root.data.ends_with("antithesis/test/v1") ||
           llvm::any_of(llvm::make_second_range(root.children), [](const auto& folder) {
             return llvm::any_of(
                 llvm::make_first_range(folder->children), [](const std::string& name) {
                   const std::optional<Role> role = role_of(name);
                   return (role && is_driver(*role)) ||
                          (name.ends_with(".sh") && (role || contains(name, "_driver_")));
                 });
           });
  }

  dockerfile::Listing& listing_;
  Excludes excludes_;
  size_t top_ = 0;
  Repository git_;
  std::vector<std::string> names_;
  Survey found_;
};

class ListedFiles : public ForwardingFileSystem {
 public:
  ListedFiles(const dockerfile::Listing& listing, llvm::DenseSet<const Entry*> hidden)
      : ForwardingFileSystem(listing.files()), listing_(listing), hidden_(std::move(hidden)) {}

  [[nodiscard]] ErrorOr<std::vector<DirectoryEntry>> list(const std::string& path) const override {
    const Entry* folder = listing_.find(path);
    // It may be empty because it could not be listed.
    if (folder == nullptr || folder->children.empty()) return ForwardingFileSystem::list(path);
    std::vector<DirectoryEntry> entries;
    entries.reserve(folder->children.size());
    for (const auto& [name, child] : folder->children) {
      if (!hidden_.contains(child.get())) entries.push_back({name, child->type});
    }
    return entries;
  }

 private:
  const dockerfile::Listing& listing_;
  llvm::DenseSet<const Entry*> hidden_;
};

}  // namespace

Survey survey(dockerfile::Listing& listing, const std::string& folder,
              const std::set<std::string, std::less<>>& parts,
              const std::vector<std::string>& excludes) {
  return Surveyor(listing, excludes).run(folder, parts);
}

bool is_named_as_dockerfile(std::string_view path) {
  return qualifier_of(file_name_of(path)).has_value();
}

std::optional<std::string> top_of_repository(const FileSystem& files, std::string_view folder) {
  for (; folder.size() > 1; folder = parent_of(folder)) {
    if (files.status(join_path(folder, ".git"))) return std::string(folder);
  }
  return std::nullopt;
}

std::string name_of_dockerfile(std::string_view path) {
  const llvm::StringRef qualifier = qualifier_of(file_name_of(path)).value_or("");
  return qualifier.empty() ? std::string(file_name_of(parent_of(path))) : qualifier.str();
}

std::unique_ptr<FileSystem> listed_files(const dockerfile::Listing& listing,
                                         llvm::DenseSet<const Entry*> hidden) {
  return std::make_unique<ListedFiles>(listing, std::move(hidden));
}

}  // namespace assertcat
