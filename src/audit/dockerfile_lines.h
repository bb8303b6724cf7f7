// The lines that fixes give to paste.
#pragma once

#include <map>
#include <set>
#include <string>

#include "audit/queries.h"

namespace assertcat::audit {

// Writes the Dockerfile lines that bring files into a catalog. The lines can all be used together:
// no two give one name to different links.
class CatalogLinks {
 public:
  explicit CatalogLinks(const Project& project);

  // Links the file's folder where that is the program's own, so that its next file is covered too.
  [[nodiscard]] std::string line_for(const LostFile& file);
  [[nodiscard]] std::string line_for(const std::string& target);

  // Where the catalog is in the image, or will be.
  [[nodiscard]] const std::string& catalog() const { return catalog_; }

 private:
  const Project& project_;
  std::string catalog_;
  std::set<std::string, std::less<>> names_;
  std::map<std::string, std::string> lines_;
};

// A command as a Dockerfile and a compose file both take it: ["sleep", "9"].
[[nodiscard]] std::string exec_form(const std::vector<std::string>& words);

// The Dockerfile lines that have a container declare the manifest in `folder` when it starts. They
// keep what an image with this configuration starts.
[[nodiscard]] std::vector<std::string> lines_to_register(const std::string& folder,
                                                         const ImageConfig& config = {});

}  // namespace assertcat::audit
