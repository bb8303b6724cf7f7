// The user's files together, and the index that tells which of them mention a name.
#pragma once

#include <deque>
#include <optional>
#include <vector>

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringMap.h>

#include "languages/python/program/module_finder.h"
#include "support/workers.h"

namespace assertcat::python {

class Project {
 public:
  // Reads the files that have no module yet.
  Project(const FileSystem& file_system, std::deque<File>& files, Shortcuts shortcuts,
          const Workers& workers, Catalog& catalog);
  // Of one file, which has its module. Once needs_other_files(), no answer counts.
  explicit Project(File& alone) : files_{&alone}, is_alone_(true) {}

  [[nodiscard]] bool needs_other_files() const { return needs_other_files_; }
  // False for a file alone, which is then marked as needing the others.
  bool use_other_files();
  // Whether the stack has room for this many levels of recursion.
  bool allows_depth(int depth) {
    return depth <= kMaxDepthAlone || (use_other_files() && depth <= kMaxDepth);
  }

  const ModuleFinder& finder();
  [[nodiscard]] File& file_of(const Module& module) const;
  Module& module_of(File& file);
  std::span<File* const> files();

  // Those whose text may hold the word, and those that could not be decoded.
  const std::vector<File*>& files_with(std::string_view word);
  // The same as modules, each with its mentions of the word parsed.
  std::vector<Module*> modules_with(std::string_view word);
  // Every mention in code, by file and place. The lines that could not be parsed are among them.
  const Nodes& mentions(std::string_view name);

 private:
  void build_word_index();

  std::vector<File*> files_;
  bool is_alone_ = false;
  bool needs_other_files_ = false;
  Shortcuts shortcuts_ = Shortcuts::kOn;
  const Workers* workers_ = nullptr;
  ModuleFinder finder_;
  llvm::DenseMap<const SourceFile*, File*> by_source_;
  llvm::StringMap<std::vector<File*>> files_with_;
  llvm::StringMap<Nodes> mentions_;
  // The files with a word whose hash falls in bucket b are those from starts_[b] to starts_[b + 1].
  std::vector<uint32_t> bucket_starts_;
  std::vector<uint32_t> bucket_files_;
  std::vector<uint32_t> undecoded_;
};

}  // namespace assertcat::python
