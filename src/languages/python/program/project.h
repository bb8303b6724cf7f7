// The user's files together, and the index that tells which of them mention a name.
#pragma once

#include <deque>
#include <optional>
#include <vector>

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringMap.h>

#include "languages/python/program/module_finder.h"
#include "languages/python/program/word_index.h"
#include "support/workers.h"

namespace assertcat::python {

class Project {
 public:
  // Files that have no module yet are read again when they are needed.
  Project(const FileSystem& file_system, std::deque<File>& files, Shortcuts shortcuts,
          const Workers& workers, Catalog& catalog);
  // Of one file, which has its module. Once needs_other_files(), no answer counts.
  Project(File& alone, Shortcuts shortcuts)
      : files_{&alone}, is_alone_(true), shortcuts_(shortcuts) {}

  [[nodiscard]] Shortcuts shortcuts() const { return shortcuts_; }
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
  // False if no file's text holds the word.
  bool may_hold(std::string_view word);
  // Those files as modules, each with its mentions of the word parsed.
  std::vector<Module*> modules_with(std::string_view word);
  // Every mention in code, by file and place. The lines that could not be parsed are among them.
  const Nodes& mentions(std::string_view name);
  // Those in the lines that pass, and perhaps some others. Far fewer lines need to be parsed.
  Nodes some_mentions(std::string_view name, LineFilter passes);
  // Has all cores number the lines of these nodes' modules, whose locations are about to be needed.
  void index_lines(llvm::ArrayRef<const Node*> nodes);

 private:
  std::error_code read_text(File& file) const;
  void read_all();
  std::vector<Module*> prepare_modules_with(std::string_view word,
                                            llvm::function_ref<void(Module&, size_t)> prepare);

  std::vector<File*> files_;
  bool is_alone_ = false;
  bool needs_other_files_ = false;
  Shortcuts shortcuts_;
  const FileSystem* file_system_ = nullptr;
  const Workers* workers_ = nullptr;
  Catalog* catalog_ = nullptr;
  bool has_read_all_ = false;
  ModuleFinder finder_;
  llvm::DenseMap<const SourceFile*, File*> by_source_;
  llvm::StringMap<std::vector<File*>> files_with_;
  llvm::StringMap<Nodes> mentions_;
  std::optional<WordIndex> index_;  // none without shortcuts
  std::vector<uint32_t> undecoded_;
};

}  // namespace assertcat::python
