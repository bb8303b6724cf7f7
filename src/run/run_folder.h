#pragma once

#include <cstdint>
#include <string>

#include "fs/descriptor.h"

namespace assertcat::run {

// The folder that -o names, locked against other runs. Everything throws Error.
class RunFolder {
 public:
  // Takes a new or empty folder, or clears one of what an earlier run listed as its own. Refuses
  // any other, and deletes nothing then.
  explicit RunFolder(const std::string& path);

  [[nodiscard]] const std::string& path() const { return path_; }  // absolute
  [[nodiscard]] std::string manifest() const;
  [[nodiscard]] std::string timeline(uint64_t number) const;
  [[nodiscard]] std::string stop_faults_program() const;
  [[nodiscard]] static std::string page_in(const std::string& folder);

  // Lists what this run made, which the next one may delete.
  void seal() const;

 private:
  void lock();
  void clear_earlier_run() const;

  std::string path_;
  Descriptor lock_;
};

}  // namespace assertcat::run
