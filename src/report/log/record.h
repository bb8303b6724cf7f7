// The records of an SDK's log.
#pragma once

#include <string>
#include <string_view>

#include <llvm/ADT/STLFunctionalExtras.h>

#include "model/catalog.h"

namespace assertcat::report {

// The views point into the line and hold JSON as it was written; see json_cursor.h.
struct Record {
  enum class Type { kAssertion, kSetupComplete, kSdkComplaint, kOtherSdkRecord, kUserEvent };

  Type type = Type::kUserEvent;
  Kind kind = Kind::kAlways;
  bool hit = false;  // else a declaration
  bool condition = false;
  bool must_hit = true;  // whether it fails for never being hit
  std::string_view message;
  std::string_view location;
  std::string_view details;  // of a complaint: all of it
};

// Calls `take` for each whole record on the line, also one that follows a torn record, as the
// first record of a restarted process does, and `skip` for each part that is unreadable.
void read_records(std::string_view line, llvm::function_ref<void(const Record&)> take,
                  llvm::function_ref<void(std::string_view part)> skip = {});

// Whether unreadable text is the start or the rest of an assertion's record, however it is quoted.
[[nodiscard]] bool is_part_of_assertion(std::string_view text);

// Whether an unreadable part opens a JSON object and does not close it, as after a kill.
[[nodiscard]] bool is_cut_off(std::string_view part);

// Whether this one hit fails its property.
[[nodiscard]] bool is_violation(Kind kind, bool condition);

struct Place {
  Location location;
  std::string function;
};

// `location` is a record's.
[[nodiscard]] Place place_at(std::string_view location);

}  // namespace assertcat::report
