// Finds the files that assert in a form that no front end reads, so that nobody takes a catalog
// without them for a whole one.
#pragma once

#include <mutex>
#include <set>
#include <string>
#include <vector>

#include <llvm/ADT/StringSet.h>

#include "model/catalog.h"
#include "walk/walk.h"

namespace assertcat {

class NotReadFinder {
 public:
  explicit NotReadFinder(Shortcuts shortcuts) : shortcuts_(shortcuts) {}

  // Give it what the front ends read, which spares reading their files again. Any thread may call.
  void observe(const std::string& real_path, std::string_view bytes);
  // Rules out most files that no front end reads, and may run beside the front ends.
  void search_ahead(const FileSystem& files, const Walk& walked, const Workers& workers);

  // `found` is what the front ends made of the same walk.
  [[nodiscard]] std::vector<Observation> find(const FileSystem& files, const Walk& walked,
                                              const Catalog& found, const Workers& workers) const;

 private:
  [[nodiscard]] bool must_search(const WalkEntry& entry) const;

  Shortcuts shortcuts_;
  std::mutex mutex_;
  std::set<std::string> suspects_;
  llvm::StringSet<> cleared_;  // real paths, by search_ahead()
};

// Its file may hold assertions that the catalog lacks.
[[nodiscard]] bool leaves_file_unread(const Observation& seen);
[[nodiscard]] size_t count_files_not_read(const Catalog& catalog);

}  // namespace assertcat
