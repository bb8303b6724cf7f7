// What the program says of itself. The help, the man page and the completions are all made from the
// commands' own definitions, so a new command or option appears in each.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cli/command.h"

namespace assertcat::cli {

inline constexpr std::string_view kSummary =
    "Finds and audits Antithesis assertions, and runs test templates locally";
inline constexpr std::string_view kExamples =
    "  assertcat audit .                what is wrong with this project?\n"
    "  assertcat list src/              what does this code assert?\n"
    "  assertcat audit --image app.tar  what is wrong with this image?\n"
    "  assertcat build -o /manifest     write the manifest, as a Dockerfile step";
inline constexpr std::string_view kExitStatuses =
    "0 done, 1 the input is at fault, 2 could not run";

class Manual {
 public:
  Manual() = default;
  Manual(const Manual&) = delete;

  // Each with the options that users are shown, the common ones included.
  [[nodiscard]] std::span<const Usage> usages() const { return usages_; }
  // Of the program, where `command` is empty. Throws Error if there is no such command.
  [[nodiscard]] std::string help(std::string_view command) const;

 private:
  std::vector<Usage> shown_usages();

  // The options point into these.
  std::vector<std::unique_ptr<Command>> commands_ = make_commands();
  CommonOptions common_;
  std::vector<Usage> usages_ = shown_usages();
};

// {"-o", "--output"}
[[nodiscard]] std::vector<std::string_view> spellings_of(const Option& option);
// "DIR", or "text|json"; empty for a flag.
[[nodiscard]] std::string value_label(const Option& option);

[[nodiscard]] inline bool is_positional(const Option& option) {
  return !option.names.starts_with('-');
}
[[nodiscard]] inline bool is_flag(const Option& option) {
  return std::holds_alternative<bool*>(option.target);
}
[[nodiscard]] inline bool is_repeatable(const Option& option) {
  return std::holds_alternative<std::vector<std::string>*>(option.target);
}

}  // namespace assertcat::cli
