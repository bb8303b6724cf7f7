#include "project/compose/lost_files.h"

#include <algorithm>
#include <set>

#include <llvm/ADT/STLExtras.h>

#include "project/compose/shipped.h"
#include "support/text.h"
#include "trees/git/tracked_paths.h"
#include "trees/path.h"

namespace assertcat::compose {
namespace {

using enum LostFile::Cause;

enum class Use { kPart, kVariables, kMount };

class Finder {
 public:
  Finder(const System& system, const Shipping& shipping)
      : system_(system), shipping_(shipping), folder_(parent_of(system.path)) {
    for (const auto& plan : shipping.config_images) {
      for (const auto& [name, entry] : plan->files.root().children) {
        if (entry->data == system.path && entry->changes.edit == nullptr)
          images_.push_back(&plan->files);
      }
    }
  }

  std::vector<LostFile> find() && {
    std::set<std::string_view> idle;
    for (const Service& service : system_.services) {
      if (!is_started(system_, service)) {
        idle.insert(service.name);
        continue;
      }
      for (const Mount& mount : service.mounts) check(mount);
      for (const EnvFile& file :
           llvm::concat<const EnvFile>(service.env_files, service.label_files)) {
        if (file.is_required) check(file.path, Use::kVariables);
      }
    }
    // Without a config image, snouty ships it, and merges the parts in.
    if (!images_.empty()) {
      for (const Value& part : system_.parts) check(part, Use::kPart);
    }
    for (const UnsetVariable& use : system_.given_variables) {
      const bool is_missed = use.is_required || !system_.variables.at(use.name).text.empty();
      if (is_missed && !idle.contains(use.service))
        check({join_path(folder_, ".env"), use.location}, Use::kVariables);
    }
    return std::move(lost_);
  }

 private:
  void check(const Mount& mount) {
    if (mount.is_relative) check({mount.source, mount.location, mount.lacks_variable}, Use::kMount);
    if (mount.file) check(*mount.file, Use::kMount);
  }

  void check(const Value& path, Use use) {
    if (path.lacks_variable || !seen_.insert(path.text).second) return;
    const std::optional<LostFile::Cause> cause = why_lost(path.text, use);
    if (cause && (use == Use::kMount || !shipping_.scripts.may_render(system_.path)))
      lost_.push_back({path, *cause});
  }

  [[nodiscard]] std::optional<LostFile::Cause> why_lost(const std::string& path, Use use) const {
    const ErrorOr<Resolved> real = resolve(shipping_.files, path);
    if (!real) return std::nullopt;
    if (!is_within(path, folder_))
      return use == Use::kPart ? std::optional(kOutside) : std::nullopt;
    const auto lacks_it = [&](const dockerfile::FileTree* image) {
      const dockerfile::Lookup found = image->look_up(path.substr(folder_.size()));
      return !found.entry && found.uncertainty.step == nullptr;
    };
    const bool is_left_out = !images_.empty() && std::ranges::all_of(images_, lacks_it) &&
                             !shipping_.scripts.may_bypass_ignore_file();
    // A link is shipped as a link, unless something is told to follow it.
    const ErrorOr<Resolved> folder = resolve(shipping_.files, folder_);
    if (folder && !is_within(real->path, folder->path) &&
        (images_.empty() ? !shipping_.scripts.mention(file_name_of(path)) : is_left_out)) {
      return kLinksOutside;
    }
    if (is_left_out && !is_for_output(*real)) return kNotInConfigImage;
    const bool is_local = use != Use::kMount && shipping_.matches_gitignore(path) &&
                          !shipping_.scripts.may_write(path) && is_surely_untracked(path);
    return is_local ? std::optional(kIgnoredByGit) : std::nullopt;
  }

  // The engine makes an empty folder for a source that is absent.
  [[nodiscard]] bool is_for_output(const Resolved& source) const {
    if (source.status.type != FileType::kDirectory) return false;
    const auto entries = shipping_.files.list(source.path);
    const auto is_placeholder_or_output = [&](const DirectoryEntry& entry) {
      const std::string path = join_path(source.path, entry.name);
      const ErrorOr<FileStatus> status = shipping_.files.status(path);
      // Such as KEEP, which only lets Git track the folder.
      const bool is_placeholder = extension_of(entry.name).empty() && status &&
                                  status->type == FileType::kRegular && status->size == 0;
      return entry.name.starts_with('.') || is_placeholder || shipping_.matches_gitignore(path);
    };
    return !entries || shipping_.matches_gitignore(source.path) ||
           llvm::all_of(*entries, is_placeholder_or_output);
  }

  // `git add -f` overrules .gitignore.
  [[nodiscard]] bool is_surely_untracked(const std::string& path) const {
    if (!tracked_) tracked_.emplace(shipping_.files, shipping_.root);
    // Where it lacks the compose file too, that belongs to a submodule or to another index.
    return tracked_->has(system_.path) && !tracked_->has(path);
  }

  const System& system_;
  const Shipping& shipping_;
  mutable std::optional<git::TrackedPaths> tracked_;
  std::string folder_;
  std::vector<const dockerfile::FileTree*> images_;  // that have the compose file as it is
  std::set<std::string> seen_;
  std::vector<LostFile> lost_;
};

}  // namespace

std::vector<LostFile> find_lost_files(const System& system, const Shipping& shipping) {
  return Finder(system, shipping).find();
}

}  // namespace assertcat::compose
