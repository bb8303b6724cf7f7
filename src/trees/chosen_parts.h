// A tree in which one folder lists only the way to some paths, so that a walk finds no others.
#pragma once

#include <set>
#include <string>

#include "trees/forwarding_file_system.h"

namespace assertcat {

class ChosenParts : public ForwardingFileSystem {
 public:
  // All paths are real. With no parts, nothing is hidden.
  ChosenParts(const FileSystem& files, std::string folder,
              const std::set<std::string, std::less<>>& parts)
      : ForwardingFileSystem(files), folder_(std::move(folder)), parts_(parts) {}

  [[nodiscard]] ErrorOr<std::vector<DirectoryEntry>> list(const std::string& path) const override;

 private:
  [[nodiscard]] bool lies_above_a_part(const std::string& path) const;

  std::string folder_;
  const std::set<std::string, std::less<>>& parts_;
};

}  // namespace assertcat
