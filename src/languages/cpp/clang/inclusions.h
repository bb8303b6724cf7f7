// Decides what each #include of one unit does. Clang is given buffers and no file system, so that
// it can read nothing by itself.
#pragma once

#include <deque>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>

#include "languages/cpp/clang/unit.h"

namespace assertcat::cpp {

// What the SDK's macros expand to here: this, their own name, and their arguments in parentheses.
inline constexpr std::string_view kMarker = "__assertcat_";

// #include lines with nothing between them.
struct IncludeRun {
  size_t begin = 0;  // in the text of their Inclusion
  size_t end = 0;
  std::span<const Outline::Line> lines;
};

struct Inclusion {
  const File* file = nullptr;
  std::string_view text;  // followed by a NUL
  bool has_code = false;
  bool is_searched = false;  // for sites; not if its code is there only for its constants
  size_t next_folder = 0;
  int depth = 0;
  std::span<const IncludeRun> includes;      // if the text is only the needed directives
  const ConstantTable* constants = nullptr;  // if some of these are cut from the text
};

class Inclusions {
 public:
  Inclusions(const Project& project, const Job& job, const Depth& depth);

  // The SDK's header is always Files::sdk().
  [[nodiscard]] FoundHeader find(HeaderName header, const Inclusion& includer, bool next) const;
  [[nodiscard]] bool can_skip(const File& header);
  // The offset after the includes that follow `offset` directly and can be skipped.
  [[nodiscard]] size_t skip_includes(const Inclusion& includer, size_t offset);
  [[nodiscard]] Inclusion enter(const FoundHeader& header, int depth);
  // The limit, if any, that was passed by entering a header at this depth.
  [[nodiscard]] std::optional<std::string> limit_passed(int depth) const;
  void mark_once(const File& file) { finished_.insert(&file); }

 private:
  enum class State : unsigned char { kUnknown, kNeeded, kUseless, kPassed };

  void set_state(const File& file, State state);
  [[nodiscard]] bool leads_to_needed(const File& start);
  [[nodiscard]] std::string_view whole_text(const File& file, const ConstantTable* constants);
  void keep_needed_directives(Inclusion& inclusion);

  const Project& project_;
  const Job& job_;
  const Depth& depth_;
  std::vector<State> states_;  // by File::id
  size_t needed_headers_ = 0;  // the files that are State::kNeeded and that a member includes
  std::vector<const File*> passed_;
  llvm::BitVector needed_macros_;
  llvm::DenseSet<const File*> examined_;
  llvm::DenseSet<const File*> finished_;
  llvm::DenseMap<const File*, std::string_view> whole_texts_;
  std::deque<std::string> texts_;
  std::deque<std::vector<IncludeRun>> include_runs_;
  size_t count_ = 0;
  size_t bytes_ = 0;
};

}  // namespace assertcat::cpp
