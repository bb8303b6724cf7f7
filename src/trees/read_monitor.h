// Code that probes for a file easily takes "could not look" for "not there". Reading through a
// monitor lets its owner account for every failure afterwards, whatever the caller made of it.
#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <string>

#include "trees/file_system.h"

namespace assertcat {

// The errors that mean "there is no such path", and not "it could not be looked at".
[[nodiscard]] bool means_absent(std::error_code error);

// Whether `path` is one of `places`, or lies below one. Both are absolute.
[[nodiscard]] bool is_within_any(std::string_view path,
                                 const std::set<std::string, std::less<>>& places);

class ReadMonitor : public FileSystem {
 public:
  using Failures = std::map<std::string, std::error_code, std::less<>>;
  // Sees each whole file that is read, on any thread.
  using Observer = std::function<void(const std::string& path, std::string_view bytes)>;

  explicit ReadMonitor(const FileSystem& files, Observer observer = nullptr)
      : files_(files), observer_(std::move(observer)) {}

  [[nodiscard]] ErrorOr<FileStatus> status(const std::string& path) const override;
  [[nodiscard]] ErrorOr<std::string> read_link(const std::string& path) const override;
  [[nodiscard]] ErrorOr<std::vector<DirectoryEntry>> list(const std::string& path) const override;
  [[nodiscard]] ErrorOr<std::string> read(const std::string& path, uint64_t limit) const override;
  [[nodiscard]] ErrorOr<std::string> read_head(const std::string& path,
                                               size_t count) const override;

  // Throws Error if a read failed for a cause that lies outside the tree, such as a lack of file
  // descriptors or a bad disk.
  void check() const;
  // The paths to which permission was denied.
  [[nodiscard]] Failures denied() const;
  // The files that were not there when they were to be read.
  [[nodiscard]] Failures absent() const;

 private:
  template <class T>
  ErrorOr<T> record(const std::string& path, ErrorOr<T> result) const;

  const FileSystem& files_;
  Observer observer_;
  mutable std::mutex mutex_;
  mutable Failures denied_, absent_, broken_;
};

}  // namespace assertcat
