// One source file, parsed on demand. Every use, binding and shadowing of a name mentions it, so the
// lines that do are all that scoping needs; most of a file is never parsed. One thread at a time.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Support/Allocator.h>

#include "languages/python/syntax/encoding.h"
#include "languages/python/syntax/flat_line.h"
#include "languages/python/syntax/node.h"
#include "source/line_index.h"

namespace assertcat::python {

struct Mentions {
  std::string_view name;  // lives as long as the module
  // In source order: names, attributes, definitions, parameters, captures, and the imports that
  // bind or take the name.
  std::vector<const Node*> nodes;
  std::vector<const Node*> unparsed;  // lines whose code has the name but could not be parsed
};

// Tells from a line's text and place whether it may mention a name in a certain way.
using LineFilter = bool (*)(const Module& module, int line, std::string_view name);

class Module {
 public:
  Module(const SourceFile& file, SourceText source, Shortcuts shortcuts);
  Module(const Module&) = delete;

  [[nodiscard]] const SourceFile& file() const { return file_; }
  [[nodiscard]] const SourceText& source() const { return source_; }
  [[nodiscard]] std::string_view text_of(const Node& node) const;
  // From the start of line `first` to the end of the line before `end`.
  [[nodiscard]] std::string_view text_of_lines(int first, int end) const;
  [[nodiscard]] Location location_of(const Node& node) {
    return line_index().location_of(file_.path, node.begin, node.end);
  }
  // Why Python would refuse the file. The lines before the fault are still there.
  [[nodiscard]] const std::optional<Observation>& damage() const { return damage_; }

  [[nodiscard]] std::span<const Line> lines() const { return lines_; }
  // True if `inner` is `header` or lies in its block. Every line lies in kNoLine.
  [[nodiscard]] bool encloses(int header, int inner) const {
    return header == kNoLine || (header <= inner && inner < lines_[header].after);
  }
  // The name that a `def` or `class` line gives.
  [[nodiscard]] std::string_view defined_name(int line) const;

  LineIndex& line_index() { return line_index_ ? *line_index_ : line_index_.emplace(source_.text); }

  // The line's kStatement or kUnparsed.
  const Node& statement(int line);
  // What a statement mainly is: a header's test, kDef or kFor, or the first expression.
  const Node& subject(int line);
  const Mentions& mentions(std::string_view name);
  // Those in the lines that pass, and perhaps some others. It parses no more than those lines.
  Nodes some_mentions(std::string_view name, LineFilter passes);
  // The kImport nodes of the statements that have this word, or that end in "*".
  std::vector<const Node*> imports_with(std::string_view word);
  std::span<const Node* const> star_imports();

 private:
  struct Name {
    Mentions mentions;
    bool is_complete = false;
  };

  // Each word's hash with each line that has it, sorted.
  std::span<const std::pair<uint32_t, int>> word_index();
  std::vector<int> lines_with(std::string_view word);

  const Node* parse_if_in_code(int line, std::string_view name);
  const Node& parse(int line, FlatLine flat);

  const SourceFile& file_;
  Shortcuts shortcuts_;
  SourceText source_;
  std::optional<Observation> damage_;
  std::vector<Line> lines_;
  llvm::BumpPtrAllocator memory_;
  llvm::DenseMap<int, const Node*> statements_;
  llvm::StringMap<Name> names_;
  llvm::DenseMap<int, std::string> long_lines_;  // the code of those that were searched in vain
  std::vector<int> star_lines_;
  std::optional<std::vector<const Node*>> star_imports_;
  std::optional<LineIndex> line_index_;
  int searches_ = 0;
  std::vector<std::pair<uint32_t, int>> word_index_;
};

}  // namespace assertcat::python
