// What the two halves of a reading share: one follows the directives, the other the tokens.
#pragma once

#include <optional>
#include <unordered_map>

#include "languages/cpp/clang/compiler.h"
#include "languages/cpp/clang/conditions.h"
#include "languages/cpp/clang/inclusions.h"
#include "languages/cpp/clang/unit.h"
#include "source/line_index.h"

namespace assertcat::cpp {

// In a message, marks text that only the build can supply, such as __FILE__ or __DATE__.
inline constexpr std::string_view kKnownOnlyToBuild = "<known only to the build>";

// Where the user wrote a call.
struct Place {
  const File* file = nullptr;
  Location location;
  std::string_view word;
};

class UnitState {
 public:
  UnitState(const Project& whole, const Job& task, const Depth& how_deep,
            clang::DiagnosticConsumer& consumer);

  void add_inclusion(clang::FileID id, const Inclusion& inclusion) { inclusions_[id] = inclusion; }
  // Null for text of the compiler's own.
  [[nodiscard]] const Inclusion* inclusion_of(clang::FileID id) const;
  [[nodiscard]] const Inclusion* inclusion_at(clang::SourceLocation location) const;

  // Of the outermost macro call that made the token at `location`. Empty if that is in a file that
  // this job does not report on.
  [[nodiscard]] std::optional<Place> place_of(clang::SourceLocation location);

  void note_expansion(const clang::Token& name);
  // On the macros that made the token at `location`.
  [[nodiscard]] Assumptions assumptions_of_token(clang::SourceLocation location) const;

  // Notes that what is found in `file` rests on these, so that the unit is read again if a
  // deeper look could settle them.
  void depend_on(const Assumptions& assumed, const File& file);
  // If one is about a missing value, reports the call as unresolved and gives true.
  bool report_missing_value(const Assumptions& assumed, const Place& place, std::string_view call);
  void observe(const Location& location, Observation::Type type, std::string detail);

  // If `program` names a constant whose definition was cut, asks for another reading and gives
  // true.
  bool lacks_constants(std::string_view program);

  [[nodiscard]] bool is_c() const { return !compiler.language.CPlusPlus; }
  // As the macros stand now.
  [[nodiscard]] bool leads_to_sdk(const clang::IdentifierInfo& name) const;

  [[nodiscard]] Reading finish();

  const Project& project;
  const Job& job;
  const Depth& depth;
  Compiler compiler;
  ConditionTracker conditions;
  Reading reading;
  bool sdk_included = false;
  std::optional<bool> assert_is_off;  // as of the last <cassert>
  size_t counter_uses = 0;            // of __COUNTER__, since the last token of the user's own

 private:
  void note_met_flags();

  llvm::DenseMap<clang::FileID, Inclusion> inclusions_;
  llvm::DenseMap<clang::SourceLocation, Assumptions> conditional_expansions_;
  llvm::DenseSet<std::pair<const File*, llvm::StringRef>> dependencies_;
  std::unordered_map<const char*, LineIndex> line_indexes_;  // by the text
};

}  // namespace assertcat::cpp
