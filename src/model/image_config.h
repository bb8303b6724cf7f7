#pragma once

#include <map>
#include <string>
#include <vector>

namespace assertcat {

// How a container starts from an image. A plain folder has none.
struct ImageConfig {
  std::string user;  // as written: "", "app", "1000" or "app:staff"
  std::map<std::string, std::string> environment;
  std::vector<std::string> entrypoint;
  std::vector<std::string> command;
  std::string working_directory;
  std::string platform;  // as in "linux/arm64/v8"; empty if unknown
};

}  // namespace assertcat
