#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

#include "audit/rules/rules.h"
#include "support/text.h"
#include "trees/path.h"

namespace assertcat::audit {
namespace {

// The name with the prefix that was probably meant, or "".
std::string corrected(llvm::StringRef name) {
  std::vector<std::string_view> prefixes(command_prefixes().begin(), command_prefixes().end());
  prefixes.emplace_back("helper_");
  const size_t first_gap = name.find_first_of("_-.");
  if (first_gap == llvm::StringRef::npos) return "";
  const auto with = [&](std::string_view prefix, size_t gap) {
    return std::string(prefix) + (name[gap] == '.' ? "main." : "") + name.substr(gap + 1).str();
  };
  for (const size_t gap : {name.find_first_of("_-.", first_gap + 1), first_gap}) {
    if (gap == llvm::StringRef::npos) continue;
    const std::string start = name.take_front(gap).str() + '_';
    const std::string_view prefix = nearest(start, prefixes);
    // Two words stand for a prefix of one only where a gap slipped into it.
    const bool fits = gap == first_gap || prefix.ends_with("driver_") ||
                      llvm::StringRef(start).edit_distance_insensitive(prefix) == 1;
    // Too many words are near "first", so it must at least start alike.
    const bool starts_alike = !prefix.empty() && prefix.front() == llvm::toLower(start.front());
    if (starts_alike && fits) return with(prefix, gap);
  }
  const std::string word = name.take_front(first_gap).lower();
  const std::string_view driver =
      word == "driver" ? prefix_of(Role::kParallelDriver) : nearest(word + "_driver_", prefixes);
  const bool is_close =
      word == "driver" || llvm::StringRef(driver).split('_').first.edit_distance(word) <= 1;
  return !driver.empty() && is_close ? with(driver, first_gap) : "";
}

void check(const Facts& /*facts*/, const Project& project, Findings& findings) {
  for (const StrayEntry& stray : project.templates.strays) {
    if (stray.type != StrayEntry::Type::kUnknownPrefix) continue;
    const std::string_view name = file_name_of(stray.path);
    const std::string suggestion = corrected(name);
    findings.push_back(
        {.place = {{.file = stray.path}},
         .message = "its name starts with no known prefix, so the platform never runs it",
         .help = suggestion.empty()
                     ? fmt::format("If it is a command, give it a prefix such as parallel_driver_. "
                                   "If not, rename it to helper_{} or move it out.",
                                   name)
                     : fmt::format("Did you mean {}?", suggestion)});
  }
}

}  // namespace

constinit const Rule kUnknownPrefix = {
    .id = "unknown-prefix",
    .severity = Severity::kError,
    .topic = Topic::kCommands,
    .suppression = Suppression::kInTheFile,
    .premise = Premise::kEntry,
    .about = About::kLink,
    .summary = "A file in a test template has none of the commands' prefixes",
    .why =
        "The prefix says when a command runs. A file without one never does, and makes the "
        "template invalid.",
    .details =
        "The prefixes are `first_`, `parallel_driver_`, `serial_driver_`, `singleton_driver_`, "
        "`anytime_`, `eventually_` and `finally_`. Files and folders whose names start with "
        "`helper_` are left alone.",
    .example_language = "text",
    .bad =
        "shop/paralel_driver_buy.py\n"
        "shop/common.py",
    .good =
        "shop/parallel_driver_buy.py\n"
        "shop/helper_common.py",
    .check = check,
};

}  // namespace assertcat::audit
