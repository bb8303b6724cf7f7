// Splits a Dockerfile into instructions, as BuildKit does. No variable is expanded here.
#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace assertcat::dockerfile {

inline constexpr uint64_t kMaxDockerfileBytes = uint64_t{1} << 20;

// Why a Dockerfile cannot be built, or is past a limit. The text is a clause.
struct Fault : std::runtime_error {
  explicit Fault(const std::string& cause, int at = 0) : std::runtime_error(cause), line(at) {}

  std::string file;  // filled in on the way out, as the line is
  int line;
};

enum class Keyword : uint8_t {
  kAdd,
  kArg,
  kCmd,
  kCopy,
  kEntrypoint,
  kEnv,
  kFrom,
  kOnbuild,
  kRun,
  kShell,
  kUser,
  kWorkdir,
  kOther,  // it changes neither the files nor how a container starts
};

struct Heredoc {
  std::string name;
  std::string body;
  bool expands = true;  // its name is not quoted
};

struct Flag {
  std::string name;  // without the dashes
  std::string value;
};

struct Instruction {
  Keyword keyword = Keyword::kOther;
  bool is_trigger = false;  // it follows ONBUILD
  int line = 0;
  int last_line = 0;
  std::string text;  // all of it, on one line
  std::vector<Flag> flags;
  std::string arguments;                         // what follows the flags
  std::optional<std::vector<std::string>> list;  // where that is a JSON array
  std::vector<Heredoc> heredocs;

  // The value of the last flag of this name.
  [[nodiscard]] std::optional<std::string> flag(std::string_view name) const;
};

struct Dockerfile {
  char escape = '\\';
  std::vector<Instruction> instructions;  // only ARG stands before the first FROM
};

// Throws Fault.
[[nodiscard]] Dockerfile parse(std::string_view bytes);

// Splits at blanks outside quotes. Quotes and escapes stay.
[[nodiscard]] std::vector<std::string> split_words(std::string_view text, char escape);

// What a word such as <<-"EOF" opens, with no body yet.
[[nodiscard]] std::optional<Heredoc> heredoc_opened_by(std::string_view word);

}  // namespace assertcat::dockerfile
