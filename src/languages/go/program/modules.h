// Finds the folder that an import path stands for, by go.mod and go.work.
#pragma once

#include <deque>
#include <map>
#include <set>
#include <string>
#include <vector>

#include <llvm/ADT/StringMap.h>

#include "trees/file_system.h"

namespace assertcat::go {

inline constexpr std::string_view kSdkModule = "github.com/antithesishq/antithesis-sdk-go";

// Where a build finds its modules. Only the main module or the workspace decides, and never a
// module that it brings in.
struct BuildList {
  // The folder of each module that it takes from the tree, by module path.
  std::map<std::string, std::string, std::less<>> local_modules;
  // The path and version that each module is downloaded by, or "" if a folder replaces it.
  std::map<std::string, std::string, std::less<>> downloads;
  // Its own first. Outside vendor mode also those of its local modules.
  std::vector<std::string> vendor_folders;
  // Otherwise Go ignores vendor folders, whose copies only stand for what it downloads.
  bool is_in_vendor_mode = false;
};

struct Module {
  std::string folder;
  std::string path;
  std::string sdk_version;             // that it requires
  bool sdk_is_off_by_default = false;  // it requires a version that ends in -default-no-op
  std::string vendor_folder;
  const BuildList* build_list = nullptr;  // of its own programs
};

class Modules {
 public:
  explicit Modules(const FileSystem& files, std::string catalog = "/")
      : files_(files), catalog_(std::move(catalog)) {}

  // The module that a real folder belongs to, or null. Its go.mod may lie above the catalog.
  const Module* owner_of(const std::string& folder);

  void note_program_in(const Module& module);
  // Its own, then those of the programs that may bring it in.
  [[nodiscard]] std::vector<const BuildList*> build_lists_of(const Module& module) const;

  // The real folder, or "" for a package that the tree does not hold.
  [[nodiscard]] std::string folder_of(std::string_view import_path, const BuildList& list);
  // Whether the vendor folder is for another version of the package than the build uses.
  [[nodiscard]] bool is_stale(std::string_view import_path, const std::string& vendor_folder,
                              const BuildList& list);
  // Of two folders, by the files that `go mod vendor` copies.
  [[nodiscard]] bool have_same_code(const std::string& one, const std::string& other);

 private:
  // A modules.txt. That of a workspace has a line for each version that a member requires.
  struct VendorList {
    std::map<std::string, std::set<std::string>, std::less<>> downloads;  // as in BuildList
    bool is_for_workspace = false;
  };

  // The words of one line, with the verb first also where it stands before a block.
  using Directive = std::vector<std::string>;

  [[nodiscard]] std::vector<Directive> read(const std::string& folder, std::string_view name) const;
  const std::string& real_folder(const std::string& path);
  void add_replacements(const std::vector<Directive>& directives, const std::string& folder,
                        const std::map<std::string, std::string>& versions, BuildList& list);
  const VendorList& vendor_list_in(const std::string& folder);
  void add_vendor_folders(const std::string& own, BuildList& list);
  std::string vendored_copy(std::string_view import_path, const BuildList& list);
  const BuildList* workspace_in(const std::string& folder);
  const BuildList* workspace_of(const Module& module);
  const BuildList* build_list_of(const Module& module, const std::vector<Directive>& directives,
                                 const std::map<std::string, std::string>& versions);

  const FileSystem& files_;
  std::string catalog_;
  std::deque<BuildList> build_lists_;
  std::map<std::string, Module> modules_;
  std::map<std::string, const BuildList*> workspaces_;
  std::map<std::string, const Module*> owners_;
  llvm::StringMap<std::string> real_folders_;
  llvm::StringMap<VendorList> vendor_lists_;
  std::map<std::pair<std::string, std::string>, bool> same_code_;
  std::set<const BuildList*> programs_;  // those with a main package
  std::multimap<std::string, const BuildList*> programs_by_module_folder_;
};

}  // namespace assertcat::go
