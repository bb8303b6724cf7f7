// The files, their packages, what imports what, and which of them a program is built from.
#pragma once

#include <deque>
#include <map>
#include <span>
#include <string>
#include <vector>

#include <llvm/ADT/StringSet.h>

#include "languages/front_end.h"
#include "languages/go/program/modules.h"
#include "languages/go/text/constraints.h"
#include "languages/go/text/header.h"
#include "source/source_text.h"

namespace assertcat::go {

inline constexpr std::string_view kAssertPackage =
    "github.com/antithesishq/antithesis-sdk-go/assert";
inline constexpr std::string_view kLifecyclePackage =
    "github.com/antithesishq/antithesis-sdk-go/lifecycle";

struct Package;

struct Import {
  std::string name;  // by which the file knows it, or "." or "_"
  std::string path;
  Package* package = nullptr;  // null if the tree does not hold it
  bool is_proved = true;       // false if it looks like `package`, and no go.mod says that it is
  // Programs take it from different folders. The file then has an unproved Import for each.
  bool is_ambiguous = false;
};

inline constexpr std::string_view kIsAmbiguous =
    "comes from a module that differs from one program to another";

struct File {
  SourceFile source;
  bool is_in_catalog = true;  // otherwise it is read only for what the catalog uses of it
  Package* package = nullptr;
  Header header;
  std::vector<Import> imports;
  bool names_sdk = false;
  LeftOut left_out = LeftOut::kNo;  // whatever links its package
  std::optional<std::string> text;  // see Program::text_of()
  std::string fault;                // why it cannot be read, or Go refuses its header
};

struct Package {
  std::string folder;
  std::string name;
  const Module* module = nullptr;
  std::vector<File*> files;
  std::vector<File*> importers;
  std::vector<const BuildList*> linked_by;
  bool is_vendored = false;
  bool is_sdk = false;
  bool is_hidden = false;        // `go build ./...` passes over its folder
  bool is_instrumented = false;  // a main package links it without leaving its module

  [[nodiscard]] bool is_linked() const { return !linked_by.empty(); }
};

class Program {
 public:
  // Adds the files that cannot be read, and its notes, to `catalog`.
  Program(const Sources& sources, const Workers& workers, Catalog& catalog);

  [[nodiscard]] std::deque<File>& files() { return files_; }
  [[nodiscard]] Shortcuts shortcuts() const { return sources_.shortcuts; }
  // With two more line breaks. Most files are never needed again after their headers, so those are
  // read anew.
  std::string& text_of(File& file);
  // Why the SDK's functions are empty in this package, or "".
  [[nodiscard]] std::string_view why_sdk_is_off(const Package& package) const;

 private:
  std::optional<SourceText> read(File& file) const;
  void read_headers(size_t first, const Workers& workers);
  void add_files_outside(const std::string& folder);
  void add_to_package(File& file);
  const std::string& folder_of(const std::string& import_path, const BuildList& list);
  [[nodiscard]] std::vector<const BuildList*> build_lists_of(const Package& package) const;
  Package* importable_in(const std::string& folder);
  bool is_stale_copy(const Package& package);
  void index_packages();
  void add_import(File& file, const ImportSpec& spec, std::span<const BuildList* const> lists);
  void resolve_imports();
  void choose_tags();
  void judge_constraints(File& file) const;
  void visit_imported(Package& main, llvm::function_ref<bool(Package&)> enters);
  void link();
  void note_stale_copies();

  const Sources& sources_;
  Catalog& catalog_;
  Modules modules_;
  Tags tags_;
  std::deque<File> files_;
  std::map<std::string, std::map<std::string, Package>> packages_;  // by folder and name
  std::map<const BuildList*, llvm::StringMap<std::string>> import_folders_;
  llvm::StringMap<Package*> importable_;  // by folder
  llvm::StringMap<Package*> lookalikes_;  // by import path; with none, by "/" and its folder's name
  llvm::StringSet<> known_files_, listed_folders_;
};

[[nodiscard]] LeftOut left_out_of(const File& file);

// False for a file that is not the user's to mend and that no program of theirs holds.
[[nodiscard]] bool is_reported(const File& file);

}  // namespace assertcat::go
