// What front ends take and give. They never print or exit: all that they learn is in these values.
#pragma once

#include <compare>
#include <string>
#include <tuple>
#include <vector>

#include "model/sdk.h"

namespace assertcat {

struct Language;  // a row of the registry, in languages/front_end.h

// Each shortcut changes only the time taken; tests compare the output with and without them.
enum class Shortcuts { kOn, kOff };

struct SourceFile {
  std::string path;       // as reported: relative to the catalog through its links, or absolute
  std::string real_path;  // absolute in the scanned tree, with no link in it
};

struct Position {
  int line = 0;    // from 1
  int column = 0;  // from 1, in code points

  auto operator<=>(const Position&) const = default;
};

struct Location {
  std::string image;  // set only where several images are scanned together
  std::string file;   // a SourceFile's `path`
  int line = 0;       // from 1; 0 where there is none
  int column = 0;     // from 1, in code points; 0 where there is none

  Position end;  // just after the call that starts here; line 0 where that is not known

  // Calls that start at one place count as one place.
  [[nodiscard]] auto start() const { return std::tie(image, file, line, column); }
  auto operator<=>(const Location& other) const { return start() <=> other.start(); }
  bool operator==(const Location& other) const { return start() == other.start(); }
};

// "file:line:column", safe for a terminal.
[[nodiscard]] std::string to_string(const Location& location);

// What can be said of a site's condition without running it.
enum class Condition { kVaries, kTrue, kFalse, kTuple, kString };

// One message at one call. The location is the start of the call that the user wrote, of the
// outermost wrapper that makes the message if there is one.
struct Site {
  Location location;
  std::string message;  // valid UTF-8
  Kind kind = Kind::kAlways;
  const Assertion* assertion = nullptr;  // null for a raw call
  std::string_view call;                 // the SDK's name for it; points to static text
  std::string via;                       // the wrapper or alias macro that was written, if any
  const Language* language = nullptr;    // that of its front end, unless that sets another
  std::string function;
  std::string class_name;
  std::string source;  // in compiled code: the source file that the line refers to, if known
  Condition condition = Condition::kVaries;
  bool declares_itself = false;  // a raw call with `hit` false
  LeftOut left_out = LeftOut::kNo;
  // Why the platform's own tool for the language would not find it, as in "the message is passed by
  // keyword", judging by the file's text alone; empty if it would. Static text.
  std::string_view platform_miss;

  [[nodiscard]] bool in_manifest() const { return left_out == LeftOut::kNo; }
};

struct PossibleMessage {
  std::string message;
  Kind kind = Kind::kAlways;

  auto operator<=>(const PossibleMessage&) const = default;
};

// A call whose message or kind cannot be known.
struct UnresolvedSite {
  Location location;
  std::string_view call;               // as in Site
  std::string reason;                  // a clause that names the cause
  std::string advice;                  // what to change; empty where its language's advice serves
  std::string class_name;              // in compiled code
  const Language* language = nullptr;  // as in Site
  LeftOut left_out = LeftOut::kNo;     // why it would be in no manifest even if it were resolved
  // The code that is to blame, where that is not the call. Calls that share it have one cause.
  Location culprit;
  // Every message that it may have, sorted. Empty where no such list is proved.
  std::vector<PossibleMessage> possible;

  [[nodiscard]] std::string reason_and_advice() const {
    return advice.empty() ? reason : reason + "; " + advice;
  }
  auto operator<=>(const UnresolvedSite&) const = default;
};

// Anything else that a front end saw and a user may need to know.
struct Observation {
  enum class Type {
    kUnreadable,      // the file cannot be read or decoded, or is past a limit
    kSyntaxError,     // it uses the SDK and is provably broken
    kSdkCompiledOut,  // it has sites, and the flags turn the SDK off
    kInactiveSite,    // a C++ site in a branch that was not taken
    kBadCall,         // the call raises, or its arguments are out of order
    kNeedsNewerSdk,   // the call raises on a Python SDK before 0.4.0
    kNotRead,         // it uses an SDK, or writes records, in a form that no front end reads
    kPhantom,         // the platform's tool would declare a message that is never hit
    kSetupComplete,   // a call of the SDK's setup_complete
  };

  Location location;
  Type type = Type::kUnreadable;
  std::string detail;  // a clause that names the cause, with no path and no full stop

  auto operator<=>(const Observation&) const = default;
};

struct Catalog {
  std::vector<Site> sites;
  std::vector<UnresolvedSite> unresolved;
  std::vector<Observation> observations;
  std::vector<std::string> notes;  // choices made for the user, such as a switch turned on

  void append(Catalog other);
  // Sorts by place and drops repeats, so that the order of the work leaves no trace.
  void normalize();
};

}  // namespace assertcat
