// Finds the folder that an import path stands for, by go.mod and go.work.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "trees/file_system.h"

namespace assertcat::go {

inline constexpr std::string_view kSdkModule = "github.com/antithesishq/antithesis-sdk-go";

struct Module {
  std::string folder;
  std::string path;
  std::string sdk_version;             // that it requires
  bool sdk_is_off_by_default = false;  // it requires a version that ends in -default-no-op
  // The folder of each module that its build takes from the tree, by module path. It is ""
  // for one that is replaced by a module from elsewhere.
  std::map<std::string, std::string, std::less<>> local_modules;
  std::string vendor_folder;
  const Module* program = nullptr;  // that brings it in, and whose choices come before its own
};

class Modules {
 public:
  explicit Modules(const FileSystem& files) : files_(files) {}

  // The module that a real folder belongs to, or null. Its go.mod may lie above the catalog.
  const Module* owner_of(const std::string& folder);

  void note_program_in(const Module& module) { programs_.insert(&module); }
  // A program's `replace` lines and its vendor folder also hold in the modules that they bring in.
  // Where lines conflict, a module keeps its own only if it is a program's too.
  void share_replacements();

  // The real folder, or "" for a package that the tree does not hold.
  [[nodiscard]] std::string folder_of(std::string_view import_path, const Module& importer) const;

 private:
  // The words of one line, with the verb first also where it stands before a block.
  using Directive = std::vector<std::string>;

  [[nodiscard]] std::vector<Directive> read(const std::string& folder, std::string_view name) const;
  [[nodiscard]] std::string real_folder(const std::string& path) const;
  void add_replacements(const std::vector<Directive>& directives, const std::string& folder,
                        const std::map<std::string, std::string>& versions, Module& module) const;
  void add_workspace(Module& module);
  const Module& workspace_in(const std::string& folder);

  const FileSystem& files_;
  std::map<std::string, Module> modules_, workspaces_;
  std::map<std::string, const Module*> owners_;
  std::set<const Module*> programs_;  // those with a main package
};

}  // namespace assertcat::go
