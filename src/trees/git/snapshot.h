// The host's files, as they would be if a commit or the index were checked out. Only what differs
// from the work tree is read from Git. So an unchanged file is the same in both, whatever filters
// made it, and so are the files that Git ignores and those outside the repository.
//
// With core.filemode off, the disk's modes are never committed, so each tracked file has Git's.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "trees/disk/disk.h"
#include "trees/git/repository.h"

namespace assertcat::git {

class Snapshot : public FileSystem, public RangeReader {
 public:
  enum class Uncommitted { kIndex, kWorkTree };

  // An empty `commit` stands for the time before the first. Both throw Error.
  Snapshot(const Repository& repository, const std::string& commit);
  Snapshot(const Repository& repository, Uncommitted state);

  // Submodules that lack the commit that they had, and so are taken to have been empty.
  [[nodiscard]] const std::vector<std::string>& unread_submodules() const { return unread_; }

  [[nodiscard]] ErrorOr<FileStatus> status(const std::string& path) const override;
  [[nodiscard]] ErrorOr<std::string> read_link(const std::string& path) const override;
  [[nodiscard]] ErrorOr<std::vector<DirectoryEntry>> list(const std::string& path) const override;
  [[nodiscard]] ErrorOr<std::string> read(const std::string& path, uint64_t limit) const override;
  [[nodiscard]] ErrorOr<std::string> read_head(const std::string& path,
                                               size_t count) const override;
  [[nodiscard]] ErrorOr<std::string> read_range(const std::string& path, uint64_t offset,
                                                uint64_t count) const override;

 private:
  struct Node {
    FileStatus status;
    std::string bytes;
  };

  void take_modes(const Repository& repository, const Entries& entries);
  void take_modes_of_index(const Repository& repository);
  void check_out(const Repository& repository, const Index& index, const Entries& wanted,
                 const std::string& commit);
  void check_out_submodule(const Repository& repository, const std::string& path,
                           const std::string& commit);
  [[nodiscard]] Node node_of(const Repository& repository, const std::string& path,
                             const Entry& entry, std::string bytes) const;
  void put(const std::string& path, std::optional<Node> node);
  void make_folder(const std::string& path);
  // Null where the disk has the answer.
  [[nodiscard]] ErrorOr<const Node*> find(std::string_view path) const;
  [[nodiscard]] ErrorOr<const Node*> find(std::string_view path, FileType type) const;

  Disk disk_;
  // Each replaces all that the disk has at and below its path.
  std::map<std::string, std::optional<Node>, std::less<>> nodes_;
  std::map<std::string, std::set<std::string>, std::less<>> names_;  // of the nodes in each folder
  std::map<std::string, uint32_t> permissions_;  // that replace those of the disk's files
  std::vector<std::string> unread_;
};

}  // namespace assertcat::git
