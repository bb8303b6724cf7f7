// Our own libvoidstar.so, which every SDK prefers to its local log. It appends each record, with
// its time, in one write, and draws the SDK's random numbers from a seeded stream.
//
// For the processes of one mount namespace, a backend:
//   1. puts voidstar_library() at kVoidstarPath, readable by all;
//   2. makes a VoidstarLog, and mounts its folder(), writable, at kVoidstarFolder;
//   3. for each Start, calls add() and sets kStreamVariable to what that gives. Where the variable
//      cannot be set, as for the restart of a container, it calls add_as_default() instead;
//   4. in each wait, and before it reports an exit, calls read(), hands the output that is there
//      to TimelineLogs::print(), and calls deliver(). So a hit follows what was printed before it;
//   5. calls close() once no process is left.
//
// Within a start, a program's numbers follow from its command line and from how many with that
// line came before it, and those of a fork from its parent's and from how many forks came before
// it. Threads share their process's numbers.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "run/engine/backend.h"
#include "run/record/timeline_logs.h"
#include "run/voidstar/protocol.h"

namespace assertcat::run {

inline constexpr const char* kVoidstarPath = "/usr/lib/libvoidstar.so";
inline constexpr const char* kVoidstarFolder = VOIDSTAR_FOLDER;
inline constexpr const char* kStreamVariable = VOIDSTAR_STREAM_VARIABLE;

// The bytes of the shared object.
[[nodiscard]] std::string_view voidstar_library();

// Whether a process printed that it cannot work with the library. The C++ and Go SDKs end a program
// that finds it and cannot load it, such as one that is linked statically against musl.
[[nodiscard]] bool shows_refusal_of_voidstar(std::string_view output);

// Everything throws Error.
class VoidstarLog {
 public:
  // Makes the folder `home`, which only we may enter, and removes it in the end.
  VoidstarLog(std::string home, TimelineLogs& logs);
  VoidstarLog(const VoidstarLog&) = delete;
  ~VoidstarLog();

  // In `home`. Where it is mounted, any user may write it.
  [[nodiscard]] const std::string& folder() const { return folder_; }
  // Readable when read() has something to do; -1 where the system has no inotify instance to spare.
  [[nodiscard]] int descriptor() const { return changes_.get(); }

  std::string add(ProcessId id, uint64_t stream);
  // Also for the processes that lack the variable, as after `env -i`. `id` may be kNoProcess.
  void add_as_default(ProcessId id, uint64_t stream);

  // Never waits.
  void read();
  // Appends the whole records that were read to the timeline's log, and tells the listener.
  void deliver(Seconds now, Listener& listener);
  // Sets aside a last record that a kill cut off.
  void close();

 private:
  std::string home_;
  std::string folder_;
  TimelineLogs& logs_;
  Descriptor records_;
  Descriptor changes_;
  std::map<uint64_t, ProcessId> processes_;  // by stream
  std::string unread_;
};

}  // namespace assertcat::run
