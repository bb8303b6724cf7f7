// A run has one container of its own, the helper, for what takes privileges: cutting links, and
// copying and handing back files of any owner. So the run needs no root, and the services get no
// capability that their file does not give them.
#pragma once

#include <string>
#include <string_view>

#include "run/backends/compose/channel.h"

namespace assertcat::run::compose {

// Where the helper sees the files and folders that timelines copy: below here, at their own paths.
inline constexpr std::string_view kOriginals = "/.assertcat/originals";

// In the helper. Prints kHelperRole once it listens, and returns when its input ends.
[[nodiscard]] int serve_as_helper();

// A running container.
struct Instance {
  std::string id;
  int pid = 0;  // on the engine's machine
};

// One timeline's connection to the helper. Everything throws Error.
class Helper {
 public:
  // `data` is the timeline's folder for what containers write, in `run_folder`.
  Helper(const std::string& run_folder, const std::string& data);
  Helper(const Helper&) = delete;
  // Makes all in `data` the user's own.
  ~Helper();

  // With owners, modes and times. `to` is relative to `data`.
  void copy(const std::string& original, const std::string& to) const;
  void make_folder(const std::string& path) const;

  // Takes in a new network namespace, under a name that an earlier one may have had. `addresses`
  // are pairs of words: a network, and an address in it such as 10.0.0.2/24.
  void join(const std::string& name, const Instance& instance, const Words& addresses) const;
  void leave(const std::string& name) const;
  // From now on `receiver` gets nothing from these, and everything from all others.
  void drop(const std::string& receiver, const Words& senders) const;
  [[nodiscard]] int listening_sockets(const Instance& instance) const;

 private:
  Descriptor socket_;
};

}  // namespace assertcat::run::compose
