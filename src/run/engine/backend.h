// Where a timeline's commands and services run. The engine decides what happens and when, and
// reaches the world, its clock included, only through here.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "report/log/record.h"
#include "report/log/run_record.h"
#include "run/plan/settings.h"

namespace assertcat::run {

// One start of a command or service, with all that descends from it. The engine chooses it.
using ProcessId = size_t;
// The source of a record that cannot be traced to a start.
inline constexpr ProcessId kNoProcess = -1;

struct Start {
  ProcessId id = 0;
  std::string output;   // names the file for stdout and stderr, in the timeline's folder
  uint64_t stream = 0;  // of the SDK's random numbers
};

// Why a timeline must be given up, and run again in another way.
struct Setback {
  enum class Type { kSharesFile, kRefusesVoidstar };

  Type type = Type::kSharesFile;
  std::string subject;  // why timelines cannot run together, or the command or service
};

struct Exit {
  report::Span::Outcome outcome;  // kExited, kSignaled, or kStopped by Backend::kill()
  int code = 0;                   // the exit code or the signal
};

// What is left of a process that is gone.
struct Remains {
  bool has_output = false;  // whether its output file is kept
};

// The last two are the verdicts of a health check.
enum class Health { kStarting, kRunning, kHealthy, kUnhealthy };

// What a backend reports while it waits. The listener may call the backend, except to wait.
class Listener {
 public:
  virtual void logged(ProcessId id, const report::Record& record, Seconds time) = 0;
  // For the process that was started, and again if a descendant outlives it.
  virtual void exited(ProcessId id, Exit exit) = 0;
  // Once no descendant is left, after exited() and its last record. The id is then invalid.
  virtual void gone(ProcessId id, Remains remains) = 0;

 protected:
  ~Listener() = default;
};

// One is made for each timeline, and starts it afresh. It hands the processes' output and SDK
// records to the timeline's TimelineLogs. Everything throws Error.
class Backend {
 public:
  virtual ~Backend() = default;

  [[nodiscard]] virtual Seconds now() const = 0;
  // Returns by `until`, and sooner if a process did something, a request to stop faults came or the
  // run was interrupted. Until kNever, it waits for the processes alone.
  virtual void wait(Seconds until, Listener& listener) = 0;
  [[nodiscard]] virtual bool is_interrupted() const = 0;
  // Once there is one, the timeline counts as interrupted.
  [[nodiscard]] virtual std::optional<Setback> setback() const { return std::nullopt; }
  // Called in the end if the services' data is wanted: it goes to `data` in the timeline's folder.
  virtual void keep_data() {}

  virtual void start(const Start& start, const Service& service) = 0;
  virtual void start(const Start& start, const TestCommand& command) = 0;
  // The one that a command was started in, or "".
  [[nodiscard]] virtual std::string container_of(ProcessId /*id*/) const { return ""; }
  [[nodiscard]] virtual std::string last_lines_of(const std::string& output) const = 0;

  virtual void kill(ProcessId id) = 0;
  // A record that is being written may be logged first.
  virtual void pause(ProcessId id, Listener& listener) = 0;
  virtual void resume(ProcessId id) = 0;
  // Network faults and throttles. They outlast a restart, and cuts may have links in common.
  virtual void impose(const Fault& fault) = 0;
  virtual void lift(const Fault& fault) = 0;

  // The first makes no connection.
  [[nodiscard]] virtual bool is_bound(const Service& service, uint16_t port) const = 0;
  [[nodiscard]] virtual bool accepts(const Service& service, uint16_t port) const = 0;
  // Of a container that was started and has not exited.
  [[nodiscard]] virtual Health health_of(const Service& /*service*/) { return Health::kRunning; }
  // Whether a restarted container is known to be as ready as it was before.
  [[nodiscard]] virtual bool is_back(const Service& /*service*/) { return false; }

  // The lengths that ANTITHESIS_STOP_FAULTS was given since the last call. Its callers wait for the
  // confirmation.
  [[nodiscard]] virtual std::vector<Seconds> take_quiet_requests() = 0;
  virtual void confirm_quiet_requests() = 0;
};

}  // namespace assertcat::run
