// Only `main` reads the process's variables, and hands them down as a value.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace assertcat {

using Environment = std::map<std::string, std::string, std::less<>>;

// "" if it is not set.
[[nodiscard]] inline std::string variable_in(const Environment& environment,
                                             std::string_view name) {
  const auto found = environment.find(name);
  return found == environment.end() ? "" : found->second;
}

// Each as NAME=VALUE.
[[nodiscard]] inline std::vector<std::string> assignments_of(const Environment& environment) {
  std::vector<std::string> assignments;
  assignments.reserve(environment.size());
  for (const auto& [name, value] : environment) assignments.emplace_back(name + '=') += value;
  return assignments;
}

}  // namespace assertcat
