// The path of a container's command is SERVICE:PATH, as for `docker cp`.
#pragma once

#include <string>
#include <utility>

#include "project/templates.h"

namespace assertcat::run {

inline void place_in(const std::string& service, TestCommand& command) {
  command.path.insert(0, service + ':');
}

// Gives the service, or "" on the host, and the path there.
[[nodiscard]] inline std::pair<std::string, std::string> place_of(const TestCommand& command) {
  if (command.path.starts_with('/') || command.path.empty()) return {"", command.path};
  const size_t colon = command.path.find(':');
  return {command.path.substr(0, colon), command.path.substr(colon + 1)};
}

}  // namespace assertcat::run
