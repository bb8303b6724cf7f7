// Removes quotes and expands variables, for a Dockerfile's own words and for the shell's.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace assertcat::dockerfile {

// In a word, each of these stands for text that cannot be known.
inline constexpr char kAnyText = '\x01';
// Text that the base image supplies, such as $JAVA_HOME. It names none of the checkout's files.
inline constexpr char kBaseText = '\x02';
// An ARG that has no value here, but may be given one by whoever builds.
inline constexpr char kUnsetArgument = '\x03';
// What a wildcard matches in an open folder, besides the entries that the plan has.
inline constexpr char kUnlistedName = '\x04';

[[nodiscard]] size_t find_unknown(std::string_view word);
[[nodiscard]] inline bool is_known(std::string_view word) {
  return find_unknown(word) == std::string_view::npos;
}

struct Variables {
  std::map<std::string, std::string, std::less<>> values;
  std::string others;  // the value of any other: empty, or one of the marks above
  // Those that hold an ARG's default, which whoever builds may replace. No condition rests on one.
  std::vector<std::string> defaults;
};

// One word of a shell command.
struct Field {
  std::string text;
  std::string pattern;  // for fnmatch(), if it holds an unquoted wildcard
};

// All three throw Fault where a word grows past 1 MiB.
class Expander {
 public:
  // Runs a command substitution, and gives what it prints.
  using Substitute = std::function<std::string(std::string_view script)>;

  // For a Dockerfile.
  Expander(const Variables& variables, char escape) : variables_(variables), escape_(escape) {}
  // For the shell.
  Expander(const Variables& variables, Substitute substitute)
      : variables_(variables), substitute_(std::move(substitute)) {}

  [[nodiscard]] std::string word(std::string_view text) const;
  // Split where an unquoted variable holds blanks.
  [[nodiscard]] std::vector<Field> fields(std::string_view text) const;
  // Of a here-document, in which quotes are text.
  [[nodiscard]] std::string body(std::string_view text) const;

 private:
  class Lexer;

  const Variables& variables_;
  char escape_ = '\\';
  Substitute substitute_;
};

}  // namespace assertcat::dockerfile
