// All files together: which imports which, and who mentions a name.
#pragma once

#include <deque>
#include <map>
#include <set>
#include <unordered_map>
#include <vector>

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/TinyPtrVector.h>

#include "fs/file_system.h"
#include "python/program/module_finder.h"
#include "support/workers.h"

namespace assertcat::python {

// The files in which a name may be looked for.
enum class Reach {
  kDirectImporters,  // the module, and the files whose imports name it
  kImporters,        // the module, and all that import it through any number of others
  kProject,          // also all other files but installed libraries, as any may be handed an object
};

class Program {
 public:
  Program(const FileSystem& file_system, std::deque<File>& files, Shortcuts shortcuts,
          const Workers& workers);

  [[nodiscard]] const ModuleFinder& finder() const { return finder_; }
  [[nodiscard]] File& file_of(const Module& module) const;
  Module& module_of(File& file);
  [[nodiscard]] std::vector<File*> imported_by(const Node& import) const;

  // The modules within reach of `home`, each with its mentions of `name` parsed.
  std::vector<Module*> modules_mentioning(std::string_view name, Module& home, Reach reach);

  // The attributes of that name which `home` or its importers assign or delete.
  std::vector<const Node*> attribute_stores(std::string_view name, Module& home, Reach reach);

  // Faults in files that mention a name which was looked for.
  [[nodiscard]] const std::set<Observation>& damage() const { return damage_; }

 private:
  using Files = std::vector<File*>;

  using FileSet = llvm::SetVector<File*, Files>;

  void add_importers_of(File& file, FileSet& files);
  struct Circle {
    llvm::DenseSet<const File*> members;
    Files unindexed;
  };

  Files files_within(Reach reach, File& home);
  const Files& named_by(std::string_view word);
  Files files_with(std::string_view name, Circle& circle);

  bool imports(File& importer, const File& file, std::string_view word);
  void in_parallel(const Files& files, llvm::function_ref<void(File&)> work);

  const FileSystem& file_system_;
  std::deque<File>& files_;
  Shortcuts shortcuts_;
  const Workers& workers_;
  ModuleFinder finder_;
  std::unordered_map<const SourceFile*, File*> by_source_;
  std::unordered_map<uint32_t, Files> by_import_word_;
  llvm::DenseMap<std::tuple<const File*, const File*, uint32_t>, bool> imports_;
  std::map<std::pair<Reach, const File*>, Circle> circles_;
  // The files that have been searched often, by the hash of each word in them.
  llvm::DenseMap<uint64_t, llvm::TinyPtrVector<File*>> by_word_;
  std::set<Observation> damage_;
};

}  // namespace assertcat::python
