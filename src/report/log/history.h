// A timeline's history.log: what was printed and what happened, a line each, in time order.
//
//      1.204113 db#2                         | listening
//      1.310040 parallel_driver_pay.py#7  FAIL always "no payment is lost" is false
//
// A line has the time, the source, the type and the text. What a process prints is escaped and only
// ever stands in the last of these, so it cannot pass for an event.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <llvm/ADT/STLFunctionalExtras.h>

namespace assertcat::report {

inline constexpr std::string_view kHistoryFile = "history.log";

struct HistoryEntry {
  enum class Type {
    kOutput,
    kMoreOutput,  // the next piece of a long line
    kOmitted,     // output that the cap left out
    kStart,
    kExit,
    kFault,
    kHealed,
    kQuiet,
    kQuietOver,
    kWaiting,
    kReady,
    kSetupComplete,
    kHit,
    kViolation,
  };

  double time = 0;
  std::string_view source;  // a command, a service or a fault's target; empty for the run itself
  uint64_t start = 0;       // which start of that name, from 1; 0 unless it is a process
  Type type = Type::kOutput;
  std::string_view text;
};

// Appends the entry's line. Its source and text may hold any bytes.
void append_line(std::string& lines, const HistoryEntry& entry, size_t source_width = 0);

// Streams the file. Sources and texts come as they stand there, safe for a terminal, and last until
// `take` returns. Gives the number of lines that were no entries. Throws Error.
uint64_t read_history(const std::string& path, llvm::function_ref<void(const HistoryEntry&)> take);

}  // namespace assertcat::report
