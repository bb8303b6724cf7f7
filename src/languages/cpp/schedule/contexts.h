// Numbers what a header may see of a unit, so that units which show it the same can share one
// reading of it. For one thread.
#pragma once

#include <map>
#include <tuple>
#include <vector>

#include <llvm/ADT/DenseMap.h>

#include "languages/cpp/clang/unit.h"
#include "languages/cpp/schedule/influences.h"

namespace assertcat::cpp {

// The same number for configurations that differ only in flags which are not relevant.
class FlagContexts {
 public:
  explicit FlagContexts(const Project& project) : project_(project) {}

  [[nodiscard]] size_t of(const Configuration& configuration, const Relevance& relevance);

 private:
  struct Key {
    const Dialect* dialect = nullptr;
    bool from_build = false;
    bool incomplete = false;
    std::vector<std::string> forced_includes;
    std::vector<MacroFlag> macros;
    std::vector<std::pair<const Folder*, bool>> folders;  // and whether only quotes search it

    auto operator<=>(const Key&) const = default;
  };

  const Project& project_;
  std::map<Key, size_t> numbers_;
};

// A preamble is some #include lines that start a unit. With the same flags, what is read within it
// cannot tell one such unit from another.
class Preambles {
 public:
  explicit Preambles(const Project& project);

  // Of the shortest preamble after which the unit cannot include `file` again, or else of the unit
  // alone. `file` is in its closure. Quick while the unit stays the same.
  [[nodiscard]] size_t of(const File& file, const Unit& unit);
  // No preamble has this number, nor any other unit.
  [[nodiscard]] size_t of_whole(const Unit& unit);

 private:
  void label_closure(const Unit& unit);

  const Project& project_;
  IncludeClosure closure_;
  const Unit* labelled_ = nullptr;
  bool is_regular_ = false;  // the graph shows all that `labelled_` may include
  FileTable<size_t> labels_;
  size_t count_ = 1;  // 0 is never given, and 1 is the empty preamble
  // By the preamble before, and the next header: as it is written and as it is found.
  std::map<std::tuple<size_t, std::string_view, const File*, size_t>, size_t> longer_;
  llvm::DenseMap<const Unit*, size_t> wholes_;
};

}  // namespace assertcat::cpp
