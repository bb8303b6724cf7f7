// Cuts a file down to its directives, the statements that may assert, and the signatures of the
// scopes around those. Lines and columns stay as they were.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <llvm/ADT/StringMap.h>

namespace assertcat::cpp {

// The words that keep a statement.
class WatchedWords {
 public:
  enum class Role { kNone, kShapesScopes, kMayAssert };

  // False if the word already has this role or a greater one.
  bool add(std::string_view word, Role role);

  [[nodiscard]] Role role_of(std::string_view word) const {
    const bool may_be_known = !word.empty() && (lengths_[first_of(word)] & length_bit(word)) != 0;
    return may_be_known ? roles_.lookup(word) : Role::kNone;
  }

  // False only if no word of `text` may assert. Much quicker than lexing it.
  [[nodiscard]] bool may_assert_in(std::string_view text) const;

 private:
  static unsigned char first_of(std::string_view word) { return word[0]; }
  static uint64_t length_bit(std::string_view word) { return uint64_t{1} << (word.size() % 64); }

  // Of the words, by their first byte. It spares hashing nearly every other word. With the
  // cutting of comments, it takes 6% off the C++ benchmark.
  std::array<uint64_t, 256> lengths_{};
  llvm::StringMap<Role> roles_;
  std::vector<std::string> in_lower_case_;  // those that may assert, with no two capitals in a row
};

struct Excerpt {
  std::string text;
  bool may_assert = false;
  std::vector<std::string> declared;  // watched words that it declares as functions
};

enum class KeepQuiet { kYes, kNo };

// With KeepQuiet::kNo, a file that cannot assert gets no text.
[[nodiscard]] Excerpt excerpt_of(std::string_view text, const WatchedWords& words, KeepQuiet keep);

}  // namespace assertcat::cpp
