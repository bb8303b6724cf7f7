// What a name stands for, and where it is used. Only an item that holds the name is parsed.
#pragma once

#include <memory>
#include <set>

#include "languages/go/resolve/item.h"
#include "source/line_index.h"
#include "source/top_level.h"

namespace assertcat::go {

class Names {
 public:
  // Adds to `catalog` each file in which a mention cannot be read.
  Names(Program& program, Catalog& catalog);

  // Parses on all threads what the search for assertions will surely ask for.
  void parse_uses_of_sdk(std::span<File* const> files, const Workers& workers);

  // Reports the file if its header, brackets or literals are broken.
  void check_syntax(File& file);

  // The names of any sort that are spelled so, in the order of the text.
  std::vector<Code> mentions(File& file, std::string_view word);
  // The files of packages that may mention it, in their order.
  enum class Vendored { kWith, kWithout };
  std::vector<File*> files_to_search(std::string_view word, Vendored vendored);
  // The expressions that stand for a variable or function.
  std::vector<Code> references_to(const Declaration& declared);
  // Those in one file that stand for something of an imported package.
  std::vector<Code> references_to(File& file, const Import& import, std::string_view name);

  // The import that `pkg` in `pkg.Name` stands for, or null.
  [[nodiscard]] static const Import* import_in(Code qualified);
  // Of a plain or qualified name; null if the tree does not show it.
  const Declaration* declaration_of(Code name);
  // Of a name with no declaration: reports what is broken where that may stand.
  void report_unread_mentions(Code name);
  const Declaration* method_of(const Declaration& type, std::string_view name);

  Location location_of(Code code);

 private:
  struct Outline {
    File* file;
    LineIndex lines;
    TopLevel top_level;
    std::vector<std::unique_ptr<Item>> items;  // null until parsed
    size_t searches = 0;
    llvm::StringMap<std::vector<size_t>> items_by_word;  // once it has been searched often
  };
  using Place = std::pair<Outline*, size_t>;

  struct FileIndex {
    size_t searches = 0;
    llvm::StringMap<std::vector<File*>> files_by_word;  // once it has been searched often
  };

  Outline make_outline(File& file);
  Outline& outline_of(File& file);
  std::vector<size_t> items_holding(File& file, std::string_view word);
  const Item* parse(Place place, Parser& parser);
  void report(Outline& outline, size_t offset, Observation::Type type, std::string detail);
  const llvm::StringMap<std::vector<Place>>& index_of(const Package& package);
  const Declaration* find(const Package& package, std::string_view receiver, std::string_view name,
                          const File& user);

  Program& program_;
  Catalog& catalog_;
  Parser parser_;
  std::map<const File*, Outline> outlines_;
  std::map<const Package*, llvm::StringMap<std::vector<Place>>> indexes_;
  std::map<Vendored, FileIndex> file_indexes_;
  std::set<std::pair<const Package*, std::string_view>> undeclared_;
  // By package and name, then by receiver.
  std::map<std::pair<const Package*, std::string_view>,
           std::map<std::string_view, std::vector<const Declaration*>>>
      declarations_;
};

}  // namespace assertcat::go
