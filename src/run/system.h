// Small helpers around system calls. Each throws Error, saying what could not be done and why.
#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "trees/descriptor.h"

namespace assertcat::run {

// `action` follows "cannot".
[[noreturn]] void fail_to(std::string_view action);

template <class Result>
Result checked(Result result, std::string_view action) {
  if (result < 0) fail_to(action);
  return result;
}

// As fork(), of a child whose exit status can be read.
[[nodiscard]] pid_t fork_child();

// Two connected ends that keep messages apart.
[[nodiscard]] std::pair<Descriptor, Descriptor> message_pair();
// Gives false if the other end is gone. Raises no SIGPIPE.
bool send_message(const Descriptor& socket, std::string_view message, int flags = 0);
// Waits for one; empty once the other end is closed.
[[nodiscard]] std::string receive_message(const Descriptor& socket);
[[nodiscard]] bool is_readable(const Descriptor& descriptor);

// The end to read and the end to write. A process that changes its user may open /dev/stdout.
[[nodiscard]] std::pair<Descriptor, Descriptor> output_pipe();

[[nodiscard]] Descriptor open_to_append(const std::string& path);
void write_all(const Descriptor& file, std::string_view bytes,
               std::string_view action = "write a run's log");
void make_folder(const std::string& path);

}  // namespace assertcat::run
