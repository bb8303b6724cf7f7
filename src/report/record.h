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
  bool must_hit = true;
  std::string_view message;
  std::string_view location;
  std::string_view details;  // of a complaint: all of it
};

// Calls `take` for each whole record on the line, also one that follows a torn record, as the
// first record of a restarted process does. Gives false if any part of the line is unreadable.
bool read_records(std::string_view line, llvm::function_ref<void(const Record&)> take);

// Whether this one hit fails its property.
[[nodiscard]] bool is_violation(Kind kind, bool condition);

struct Place {
  Location location;
  std::string function;
};

[[nodiscard]] Place place_of(const Record& record);

}  // namespace assertcat::report
