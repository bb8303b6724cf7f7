// What a run folder says of a run, beside the SDKs' logs. Users keep these folders, so keys may be
// added but never changed; docs/run-folder.md has the layout.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "report/log/history.h"

namespace assertcat::report {

inline constexpr int kRunFormatVersion = 1;
inline constexpr std::string_view kRunFile = "assertcat-run.json";
inline constexpr std::string_view kRunManifestFolder = "manifest";
inline constexpr std::string_view kTimelinePrefix = "timeline-";
// In a timeline's folder.
inline constexpr std::string_view kTimelineFile = "timeline.json";
inline constexpr std::string_view kSdkLog = "sdk.jsonl";
inline constexpr std::string_view kOutputFolder = "output";  // of each ANTITHESIS_OUTPUT_DIR
inline constexpr std::string_view kCutOffFile = "cut-off.txt";

// Packets from one service to another.
struct Link {
  std::string from;
  std::string to;

  auto operator<=>(const Link&) const = default;
};

// The shape of a network fault. Each but kOneWay cuts both directions.
enum class Cut { kNone, kPort, kPair, kOneWay, kFromPeers, kGroups };

// What a fault does, beyond its type and target.
struct Effect {
  Cut cut = Cut::kNone;
  uint16_t port = 0;        // of kPort
  std::vector<Link> links;  // of the other cuts; the first half starts on the target's side
  double cpus = 0;          // that a throttle leaves

  auto operator<=>(const Effect&) const = default;
};

// How far the workload had come, by which a replay can place a fault.
struct Milestone {
  uint64_t started = 0;  // commands
  uint64_t ended = 0;
  double seconds = 0;  // since the latest of those starts and ends
};

// Something that took time. Times are in seconds from the start of the timeline.
struct Span {
  enum class Type { kCommand, kService, kKill, kPause, kNetwork, kQuiet, kWaiting, kThrottle };
  // How a command or a service ended. kStopped: the run stopped it, through no fault of its own.
  enum class Outcome { kNone, kExited, kSignaled, kTimedOut, kStopped };

  Type type = Type::kCommand;
  std::string name;  // of the command or service
  double start = 0;
  double end = 0;
  Outcome outcome = Outcome::kNone;
  int code = 0;             // the exit code or the signal
  std::string output;       // the file in the timeline's folder that holds it, if there was any
  std::string tail;         // the end of that file, for the first failure of each name
  Effect effect;            // of a fault
  std::string container;    // that a command ran in
  bool is_retried = false;  // a service's exit during setup, which its restart policy allows
  // Of a process: which start of its name, from 1, and the stream of its SDK's random numbers.
  uint64_t number = 0;
  uint64_t stream = 0;
  // Of a fault. The second is missing if the timeline was broken off.
  std::optional<Milestone> began_at;
  std::optional<Milestone> ended_at;

  [[nodiscard]] bool is_fault() const;
  // As in "a is cut off from b and c"; empty unless it is a fault.
  [[nodiscard]] std::string fault_text() const;
  [[nodiscard]] bool failed() const;
  [[nodiscard]] bool completed() const;
  // As in "exited with code 3"; empty for a fault.
  [[nodiscard]] std::string ending() const;
};

// The first hit in a timeline that failed a property.
struct Violation {
  double time = 0;
  std::string name;  // of the command or service that logged it
  std::string message;
  uint64_t number = 0;  // as in that process's span
  std::string tail;     // the last lines that it printed
};

// A record that the history shows.
struct Hit {
  double time = 0;
  size_t span = 0;  // of the process that logged it, if that is known
  HistoryEntry::Type type = HistoryEntry::Type::kHit;
  std::string text;
};

struct TimelineRecord {
  uint64_t number = 1;
  std::string template_name;
  double seconds = 0;
  double faults_began = 0;
  std::vector<Span> spans;
  std::vector<Violation> violations;
  uint64_t cut_records = 0;  // by a kill of their writer; they are in kCutOffFile, not in a log
  bool sets_cut_records_aside = true;  // else the logs hold them, and no count is stored
  std::set<std::string> warnings;
  bool is_seeded = false;               // whether the SDKs found our libvoidstar.so
  bool awaited_setup_complete = false;  // from the start, and not for having seen an SDK
  bool is_cut_short = false;            // by an interrupt or an error
  std::string folder;                   // not stored
  std::vector<Hit> hits;                // stored only in the history

  // Whether an assertion, a command or a service failed in it.
  [[nodiscard]] bool failed() const;
};

struct RunRecord {
  enum class State { kRunning, kFinished, kInterrupted, kBroken };

  uint64_t seed = 0;
  std::string command;                        // a shell command that makes the same choices
  std::vector<std::string> arguments;         // its words after "run", unquoted and without -o
  std::string start_folder;                   // where it was given
  std::vector<std::string> commands;          // "template/name" of each
  std::map<std::string, std::string> images;  // their ids, by name
  bool is_one_timeline = false;               // picked out of a longer run
  std::set<std::string> variables;            // that it mentions and that were set; never values
  // Of a replay: the number whose choices all its timelines make, and the properties it judges.
  uint64_t replayed_timeline = 0;
  std::set<std::string> replayed_failures;
  State state = State::kRunning;
  std::string error;                      // what broke it
  std::string folder;                     // not stored
  std::vector<TimelineRecord> timelines;  // stored in their own folders

  // A shell command that runs the timeline again.
  [[nodiscard]] std::string command_for(const TimelineRecord& timeline) const;
};

[[nodiscard]] std::string_view name_of(Span::Type type);

// Each writes into the record's `folder`, atomically. Throws Error.
void write_record(const RunRecord& run);
void write_record(const TimelineRecord& timeline);

// With its timelines, in order. Throws Error.
[[nodiscard]] RunRecord read_run(const std::string& folder);

}  // namespace assertcat::report
