#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace assertcat {

// A script's first line, split as Linux splits it. A carriage return stays, as it does there.
struct Shebang {
  std::string interpreter;
  std::string argument;  // the rest of the line, which the interpreter gets as one word

  [[nodiscard]] bool uses_env() const;
  // The program that runs in the end: the interpreter, or the one that `env` is meant to look up.
  [[nodiscard]] std::string program() const;
  [[nodiscard]] bool runs_python() const;
};

[[nodiscard]] std::optional<Shebang> parse_shebang(std::string_view head);

// By its name or path.
[[nodiscard]] bool is_posix_shell(std::string_view program);

}  // namespace assertcat
