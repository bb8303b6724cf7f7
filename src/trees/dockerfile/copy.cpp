#include "trees/dockerfile/copy.h"

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

#include "support/text.h"
#include "trees/dockerfile/mode.h"
#include "trees/dockerfile/unknown_paths.h"

namespace assertcat::dockerfile {
namespace {

bool is_archive(llvm::StringRef name) {
  return name.contains(".tar.") ||
         llvm::is_contained({".tar", ".tgz", ".tbz2", ".txz"}, extension_of(name));
}

class Copier {
 public:
  Copier(const Copy& copy, const FileTree& from, FileTree& to, History& history)
      : copy_(copy),
        from_(from),
        to_(to),
        history_(history),
        destination_(absolute_word(copy.working_directory, copy.destination)) {
    const std::string_view last = file_name_of(copy.destination);
    is_into_folder_ = last.empty() || last == "." || copy.sources.size() + copy.texts.size() > 1;
  }

  void run() {
    if (!is_known(destination_)) {
      history_.add_unfollowed(copy_.step, "its destination is not known");
      disturb_word(to_, destination_, {copy_.step, Reach::kAnything}, {});
      return;
    }
    if (copy_.keeps_parents && !copy_.sources.empty()) {
      to_.make_folder(target_of(""));
      unsettle_folders_to(target_of(""));
    }
    for (const Heredoc& text : copy_.texts) {
      place(text.name,
            to_.new_entry(FileType::kRegular,
                          is_known(text.body) ? Entry::Content::kText : Entry::Content::kUnknown,
                          text.body));
    }
    for (const std::string& source : copy_.sources) add_source(source);
  }

 private:
  void add_source(const std::string& source) {
    if (copy_.is_add && (contains(source, "://") || source.starts_with("git@"))) {
      add_download(source);
    } else if (!is_known(source)) {
      history_.add_unfollowed(copy_.step, "its source is not known");
      place_unknown("", {copy_.step, Reach::kAnything});
    } else if (source.find_first_of("*?[") == std::string::npos) {
      add_path(source);
    } else {
      const FileTree::Matches matches = from_.glob(
          absolute_path("/", source), copy_.keeps_parents ? FileTree::Wildcards::kDockerWithParents
                                                          : FileTree::Wildcards::kDocker);
      if (matches.paths.size() > 1 && !goes_into_folder()) settle_destination_of(matches.paths);
      if (matches.paths.empty() && matches.more.step == nullptr) ++history_.missing_operands;
      const size_t pivot = source.find("/./");
      const size_t depth = llvm::StringRef(absolute_path("/", source.substr(0, pivot))).count('/');
      for (std::string path : matches.paths) {
        size_t at = 0;
        for (size_t level = 0; level < depth && at < path.size(); ++level)
          at = path.find('/', at + 1);
        if (pivot != std::string::npos && pivot > 1 && at < path.size()) path.insert(at, "/.");
        add_path(path);
      }
      if (matches.more.step != nullptr && (matches.paths.empty() || goes_into_folder())) {
        place_unknown("", matches.more);
      } else if (matches.paths.empty() && copy_.is_from_context && goes_into_folder()) {
        place_unknown("",
                      {copy_.step, Reach::kOwnFiles});  // someone may make them before the build
      }
    }
  }

  // With no final slash and no folder there, each file is written over the last.
  void settle_destination_of(const std::vector<std::string>& matches) {
    const auto is_folder = [&](const std::string& path) { return from_.look_up(path).is_folder(); };
    const bool has_folder = llvm::any_of(matches, is_folder);
    is_into_folder_ = has_folder || to_.look_up(destination_).uncertainty.step != nullptr;
    if (has_folder) return;
    history_.add_unfollowed(
        copy_.step,
        is_into_folder_
            ? "its destination lacks a final slash, and is taken for a folder that is there already"
            : "its destination lacks a final slash, so it becomes one file, the last that matches");
  }

  void add_download(llvm::StringRef address) {
    const llvm::StringRef path = address.take_front(address.find_first_of("?#"));
    if (path.ends_with(".git") || path.starts_with("git") || !is_known(file_name_of(path)) ||
        copy_.unpacks.value_or(false)) {
      place_unknown("", {copy_.step, Reach::kAnything});
      return;
    }
    Entry file = to_.new_entry(FileType::kRegular, Entry::Content::kUnknown);
    file.permissions = 0600;
    place(std::string(file_name_of(path)), file);
  }

  void add_path(const std::string& source) {
    const std::string path = absolute_path("/", source);
    // --parents only filters a copy of the whole tree, so a link stays one.
    Lookup found = from_.look_up(path, copy_.keeps_parents ? FollowLast::kNo : FollowLast::kYes);
    std::string name(file_name_of(path));
    if (copy_.keeps_parents) {
      const size_t pivot = source.find("/./");
      name = absolute_path("/", pivot == std::string::npos ? path : source.substr(pivot + 2))
                 .substr(1);
      // Nor does the filter look through one.
      const Lookup top = from_.look_up(pivot == std::string::npos ? "" : source.substr(0, pivot));
      if (found.entry && !name.empty() && found.path != join_path(top.path, name)) return;
    }
    const bool unpacks =
        copy_.unpacks.value_or(copy_.is_add) && !found.is_folder() && is_archive(name);
    if (!found.entry) {
      if (found.uncertainty.step == nullptr) {
        // Someone makes it before the build, or the build fails.
        ++(copy_.is_from_context ? history_.missing_sources : history_.missing_operands);
        history_.add_unfollowed(copy_.step, fmt::format("{} is not there to be copied", source));
        found.uncertainty = {copy_.step, Reach::kAnything};
        if (!extension_of(path).empty()) found.uncertainty.reach = Reach::kOwnFiles;
      }
    }
    if (unpacks) {
      history_.add_unfollowed(copy_.step, "it unpacks an archive");
      place_unknown("", {copy_.step, Reach::kAnything});
    } else if (!found.entry) {
      place_unknown(source.ends_with('/') ? "" : name, found.uncertainty, found.path);
    } else if (found.entry->is_opaque() && goes_into_folder()) {
      place_unknown(name, found.entry->opening, found.entry->data);
    } else {
      place_unless_excluded(found.is_folder() && !copy_.keeps_parents ? "" : name, *found.entry);
    }
  }

  // The patterns start where `name` does.
  void place_unless_excluded(const std::string& name, const Entry& source) {
    const IgnoreFile excludes(copy_.excludes, IgnoreFile::Dialect::kDocker);
    if (excludes.empty()) {
      place(name, source);
      return;
    }
    const std::string path = absolute_path("/", name);
    FileTree alone(from_, std::make_shared<Entry>());
    alone.put(path, source);
    const FileTree rest(from_, without_ignored(alone.root(), excludes));
    if (const auto kept = rest.look_up(path, FollowLast::kNo).entry) {
      place(name, *kept);
    } else if (!copy_.keeps_parents) {
      // The reference leaves out a file that a source names, but BuildKit filters only folders.
      Entry file = source;
      file.changes.add({.removal = copy_.step});
      place(name, file);
    }
  }

  [[nodiscard]] bool goes_into_folder() const {
    const Lookup there = to_.look_up(destination_);
    return is_into_folder_ || (copy_.keeps_parents && !copy_.sources.empty()) ||
           (!copy_.is_layer_of_its_own && (there.is_folder() || is_package_folder(there)));
  }

  [[nodiscard]] std::string target_of(const std::string& name) const {
    const std::string path = goes_into_folder() ? absolute_path(destination_, name) : destination_;
    const bool replaces_link = !name.empty() && goes_into_folder();
    return copy_.is_layer_of_its_own
               ? path
               : to_.look_up(path, replaces_link ? FollowLast::kNo : FollowLast::kYes).path;
  }

  // It may be a file of that name, or a folder whose entries are copied. With no name, only those.
  void place_unknown(const std::string& name, Opening opening, const std::string& source = {}) {
    Entry entry = to_.new_opaque(opening);
    entry.data = source;
    if (!goes_into_folder()) {
      place("", entry);
      return;
    }
    const std::string folder = target_of("");
    to_.make_folder(folder);
    // What has an ending is taken for a file.
    if (extension_of(name).empty()) {
      to_.disturb(folder, opening, {});
      entry.changes.removal = opening.step;
    }
    if (!name.empty()) place(name, entry);
  }

  void place(const std::string& name, const Entry& source) {
    // Had an earlier step made a folder there, a file would lie inside it.
    const Lookup there = to_.look_up(destination_);
    const bool may_lie_inside = !source.is_folder() && !goes_into_folder() && !there.entry &&
                                there.uncertainty.reaches_anything() &&
                                extension_of(there.path).empty();
    const std::string target = target_of(name);
    to_.merge(target, source, [&](Entry& entry, std::string_view below) {
      if (may_lie_inside) entry.changes.add({.removal = there.uncertainty.step});
      if (copy_.is_from_context && entry.content == Entry::Content::kCheckout &&
          !entry.is_folder()) {
        history_.copied.insert(entry.data);
      }
      if (copy_.owner) set_owner(entry, *copy_.owner, /*sets_group=*/true);
      if (copy_.mode && entry.type != FileType::kSymlink) {
        set_mode(to_, entry, *copy_.mode, copy_.step);
      }
      // Builders differ on the mode of the folder that they make for the copy.
      if (below.empty() && entry.is_folder() && (copy_.mode || to_.permissions_of(entry) != 0755)) {
        entry.changes.add({.mode = copy_.step});
      }
    });
    if (copy_.mode || copy_.keeps_parents || copy_.is_layer_of_its_own) unsettle_folders_to(target);
  }

  // BuildKit gives those that it makes the copy's mode or the source's, and a layer of its own
  // brings them all anew.
  void unsettle_folders_to(std::string_view path) {
    const size_t top = target_of("").size();
    for (; path.size() > 1; path = parent_of(path)) {
      to_.update(path, FileTree::Depth::kEntry, [&](Entry& entry) {
        if (!entry.is_folder()) return;
        const bool is_reset = copy_.is_layer_of_its_own && (copy_.owner || entry.owner != 0 ||
                                                            to_.permissions_of(entry) != 0755);
        if (is_reset || (entry.made_by == copy_.step && copy_.mode) ||
            (copy_.keeps_parents && path.size() > top))
          entry.changes.add({.mode = copy_.step});
      });
    }
  }

  const Copy& copy_;
  const FileTree& from_;
  FileTree& to_;
  History& history_;
  std::string destination_;
  bool is_into_folder_;
};

}  // namespace

void apply_copy(const Copy& copy, const FileTree& from, FileTree& to, History& history) {
  to.begin(copy.step, copy.owner ? owner_named(*copy.owner) : 0);
  Copier(copy, from, to, history).run();
}

}  // namespace assertcat::dockerfile
