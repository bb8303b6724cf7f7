// A header may define thousands of messages, of which each unit uses a few. A definition that
// holds only literals means nothing to a program that does not name it, so it can be cut out.
#pragma once

#include <functional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringSet.h>

namespace assertcat::cpp {

// What the preprocessor may make of a word.
enum class Expansion { kItself, kLiterals, kAnything };

using ConstantNames = std::set<std::string, std::less<>>;

class ConstantTable {
 public:
  ConstantTable(std::string text, llvm::function_ref<Expansion(std::string_view)> expansion_of);

  [[nodiscard]] size_t size() const { return definitions_.size(); }
  // The file less its other such definitions. Lines and columns stay as they were.
  [[nodiscard]] std::string text_with(const ConstantNames& names) const;
  // Adds those of `words` that text_with() may cut.
  void add_defined(const llvm::StringSet<>& words, ConstantNames& names) const;

 private:
  struct Position {
    size_t offset = 0;
    size_t line = 0;
  };
  struct Definition {
    Position begin;  // the end of the statement before it
    Position end;
  };

  std::string text_;
  std::vector<Definition> definitions_;
  std::vector<size_t> run_ends_;  // of definitions with nothing between them
  llvm::StringMap<llvm::SmallVector<size_t, 1>> by_name_;
};

}  // namespace assertcat::cpp
