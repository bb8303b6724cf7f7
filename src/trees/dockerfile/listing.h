// A checkout's folders, listed once for every build and search that needs them.
#pragma once

#include <memory>
#include <mutex>
#include <string>

#include <llvm/ADT/StringMap.h>

#include "support/workers.h"
#include "trees/dockerfile/file_tree.h"
#include "trees/dockerfile/ignore_file.h"

namespace assertcat::dockerfile {

class Listing {
 public:
  Listing(const FileSystem& files, const Workers& workers) : files_(files), workers_(workers) {}

  // All below a real path. Git's own folder, and one that cannot be listed, are empty. One
  // thread at a time may call.
  [[nodiscard]] std::shared_ptr<Entry> folder(const std::string& path);
  // The same, if it has been listed. Any thread may call.
  [[nodiscard]] const Entry* find(const std::string& path) const;
  // The text of a small file, through any links.
  [[nodiscard]] ErrorOr<std::string> read(const std::string& path) const;
  [[nodiscard]] const FileSystem& files() const { return files_; }

 private:
  const FileSystem& files_;
  const Workers& workers_;
  llvm::StringMap<std::shared_ptr<Entry>> folders_;  // each is whole before it is added
  mutable std::mutex mutex_;
};

// `folder` without what Docker's patterns leave out.
[[nodiscard]] std::shared_ptr<Entry> without_ignored(const Entry& folder,
                                                     const IgnoreFile& patterns);

}  // namespace assertcat::dockerfile
