#include "trees/dockerfile/listing.h"

#include <algorithm>

#include "trees/dockerfile/syntax.h"

namespace assertcat::dockerfile {
namespace {

std::shared_ptr<Entry> entry_at(std::string path, FileType type) {
  return std::make_shared<Entry>(Entry{type, Entry::Content::kCheckout, std::move(path)});
}

// `inherited` is the last pattern that matches a folder above. Null if nothing is left out.
std::shared_ptr<Entry> filter(const Entry& folder, const IgnoreFile& patterns,
                              std::vector<std::string>& names, size_t inherited) {
  std::shared_ptr<Entry> kept;
  for (const auto& [name, entry] : folder.children) {
    names.push_back(name);
    const size_t match = std::max(inherited, patterns.last_match(names, entry->is_folder()));
    bool is_ignored = patterns.ignores(match);
    std::shared_ptr<Entry> part;
    if (entry->is_folder() && (!is_ignored || patterns.has_exception_after(match))) {
      part = filter(*entry, patterns, names, match);
      is_ignored = is_ignored && (part ? part : entry)->children.empty();
    }
    names.pop_back();
    if (!is_ignored && !part) continue;
    if (!kept) kept = std::make_shared<Entry>(folder);
    if (is_ignored) {
      kept->children.erase(name);
    } else {
      kept->children[name] = std::move(part);
    }
  }
  return kept;
}

void add_children(const FileSystem& files, Entry& folder) {
  ErrorOr<std::vector<DirectoryEntry>> entries = files.list(folder.data);
  if (!entries) return;
  for (auto& [name, type] : *entries) {
    std::shared_ptr<Entry> child = entry_at(join_path(folder.data, name), type);
    if (type == FileType::kSymlink) {
      const ErrorOr<std::string> target = files.read_link(child->data);
      child->content = Entry::Content::kText;
      child->data = target ? *target : "";
    }
    folder.children.emplace(std::move(name), std::move(child));
  }
}

}  // namespace

std::shared_ptr<Entry> Listing::folder(const std::string& path) {
  if (std::shared_ptr<Entry> known = folders_.lookup(path)) return known;
  std::vector<std::shared_ptr<Entry>> added = {entry_at(path, FileType::kDirectory)};
  for (size_t done = 0; done < added.size();) {
    std::vector<std::vector<std::shared_ptr<Entry>>> below(added.size() - done);
    workers_.for_each("Listing the checkout", below.size(), [&](size_t item, unsigned) {
      Entry& parent = *added[done + item];
      add_children(files_, parent);
      for (auto& [name, child] : parent.children) {
        if (!child->is_folder() || name == ".git") continue;
        if (std::shared_ptr<Entry> known = folders_.lookup(child->data)) {
          child = std::move(known);
        } else {
          below[item].push_back(child);
        }
      }
    });
    done = added.size();
    for (auto& folders : below) std::ranges::move(folders, std::back_inserter(added));
  }
  const std::scoped_lock lock(mutex_);
  for (const std::shared_ptr<Entry>& entry : added) folders_[entry->data] = entry;
  return added.front();
}

const Entry* Listing::find(const std::string& path) const {
  const std::scoped_lock lock(mutex_);
  return folders_.lookup(path).get();
}

ErrorOr<std::string> Listing::read(const std::string& path) const {
  const ErrorOr<Resolved> real = resolve(files_, path);
  if (!real) return real.getError();
  if (real->status.type != FileType::kRegular) return std::errc::invalid_argument;
  return files_.read(real->path, kMaxDockerfileBytes);
}

std::shared_ptr<Entry> without_ignored(const Entry& folder, const IgnoreFile& patterns) {
  std::vector<std::string> names;
  const std::shared_ptr<Entry> kept = filter(folder, patterns, names, 0);
  return kept ? kept : std::make_shared<Entry>(folder);
}

}  // namespace assertcat::dockerfile
