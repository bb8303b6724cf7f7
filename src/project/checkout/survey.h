// One pass over a checkout's listing, for the files that matter by their names.
#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <llvm/ADT/DenseSet.h>

#include "trees/dockerfile/listing.h"

namespace assertcat {

// All paths are real, and in order.
struct Survey {
  std::vector<std::string> dockerfiles;
  std::vector<std::string> yaml_files;
  std::vector<std::string> scripts;         // all that may be one, with those above
  std::vector<std::string> template_roots;  // named test/v1, as the platform's folder is
  std::vector<std::string> driver_folders;  // any other that holds a driver
  std::vector<const std::string*> files;    // all regular ones, as the listing holds them
  // What .gitignore files leave out and Git does not track, each by its topmost entry. Nothing
  // above lies in these.
  std::vector<std::pair<std::string, const dockerfile::Entry*>> ignored;
};

// Of the `parts` of the folder that are folders, or with none, of all of it.
[[nodiscard]] Survey survey(dockerfile::Listing& listing, const std::string& folder,
                            const std::set<std::string, std::less<>>& parts,
                            const std::vector<std::string>& excludes);

[[nodiscard]] bool is_named_as_dockerfile(std::string_view path);

// The top of the Git repository that holds a folder.
[[nodiscard]] std::optional<std::string> top_of_repository(const FileSystem& files,
                                                           std::string_view folder);

// "client" for client/Dockerfile, Dockerfile.client and client.Dockerfile.
[[nodiscard]] std::string name_of_dockerfile(std::string_view path);

// The checkout's tree, whose folders list what `listing` has of them, without `hidden`.
[[nodiscard]] std::unique_ptr<FileSystem> listed_files(
    const dockerfile::Listing& listing, llvm::DenseSet<const dockerfile::Entry*> hidden);

}  // namespace assertcat
