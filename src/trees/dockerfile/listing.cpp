#include "trees/dockerfile/listing.h"

#include <algorithm>

#include "trees/dockerfile/syntax.h"

namespace assertcat::dockerfile {
namespace {

std::shared_ptr<Entry> entry_at(std::string path, FileType type) {
  return std::make_shared<Entry>(Entry{type, Entry::Content::kCheckout, std::move(path)});
}

// `inherited` is the last pattern that matches a folder above.
std::shared_ptr<Entry> filter(const Entry& folder, const IgnoreFile& patterns,
                              std::vector<std::string>& names, size_t inherited) {
  auto kept = std::make_shared<Entry>(folder);
  for (auto child = kept->children.begin(); child != kept->children.end();) {
    std::shared_ptr<Entry>& entry = child->second;
    names.push_back(child->first);
    const size_t match = std::max(inherited, patterns.last_match(names, entry->is_folder()));
    bool is_ignored = patterns.ignores(match);
    if (entry->is_folder() && (!is_ignored || patterns.has_exception_after(match))) {
      entry = filter(*entry, patterns, names, match);
      is_ignored = is_ignored && entry->children.empty();
    }
    names.pop_back();
    child = is_ignored ? kept->children.erase(child) : std::next(child);
  }
  return kept;
}

}  // namespace

std::shared_ptr<Entry> Listing::folder(const std::string& path) {
  if (const auto known = folders_.find(path); known != folders_.end()) return known->second;
  std::shared_ptr<Entry> top = folders_[path] = entry_at(path, FileType::kDirectory);
  for (std::vector<Entry*> level = {top.get()}; !level.empty();) {
    workers_.for_each("Listing the checkout", level.size(), [&](size_t item, unsigned) {
      Entry& parent = *level[item];
      const ErrorOr<std::vector<DirectoryEntry>> entries = files_.list(parent.data);
      if (!entries) return;
      for (const auto& [name, type] : *entries) {
        Entry& child = *(parent.children[name] = entry_at(join_path(parent.data, name), type));
        if (type != FileType::kSymlink) continue;
        const ErrorOr<std::string> target = files_.read_link(child.data);
        child.content = Entry::Content::kText;
        child.data = target ? *target : "";
      }
    });
    std::vector<Entry*> next;
    for (Entry* parent : level) {
      for (auto& [name, child] : parent->children) {
        if (!child->is_folder() || name == ".git") continue;
        const auto [known, is_new] = folders_.try_emplace(child->data, child);
        child = known->second;
        if (is_new) next.push_back(child.get());
      }
    }
    level = std::move(next);
  }
  return top;
}

const Entry* Listing::find(const std::string& path) const {
  const auto known = folders_.find(path);
  return known == folders_.end() ? nullptr : known->second.get();
}

ErrorOr<std::string> Listing::read(const std::string& path) const {
  const ErrorOr<Resolved> real = resolve(files_, path);
  if (!real) return real.getError();
  if (real->status.type != FileType::kRegular) return std::errc::invalid_argument;
  return files_.read(real->path, kMaxDockerfileBytes);
}

std::shared_ptr<Entry> without_ignored(const Entry& folder, const IgnoreFile& patterns) {
  std::vector<std::string> names;
  return filter(folder, patterns, names, 0);
}

}  // namespace assertcat::dockerfile
