#include "cli/arguments/suggestions.h"

#include <algorithm>

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>

#include "cli/arguments/manual.h"
#include "support/text.h"

namespace assertcat::cli {
namespace {

// The name that `word` is short for, or else a slip for; "" if there is none.
std::string_view likely_meant(std::string_view word, std::span<const std::string_view> names) {
  if (word.size() < 2) return "";
  const auto begins_so = [&](std::string_view name) { return name.starts_with(word); };
  return std::ranges::count_if(names, begins_so) == 1 ? *std::ranges::find_if(names, begins_so)
                                                      : nearest(word, names);
}

// Without their dashes, which would make all names look alike.
std::vector<std::string_view> long_names(const Usage& usage) {
  std::vector<std::string_view> names = {"help"};
  for (const Option& option : usage.options) {
    const std::string_view name = spellings_of(option).back();
    if (name.starts_with("--")) names.push_back(name.substr(2));
  }
  return names;
}

std::string advice_on_option(llvm::StringRef option, const Usage& own,
                             std::span<const Usage> usages) {
  const std::string_view meant = likely_meant(option.ltrim('-'), long_names(own));
  if (!meant.empty()) return fmt::format("did you mean `--{}`?", meant);
  std::vector<std::string> owners;
  for (const Usage& usage : usages) {
    const auto is_it = [&](const Option& each) {
      return llvm::is_contained(spellings_of(each), std::string_view(option));
    };
    if (llvm::any_of(usage.options, is_it)) owners.push_back('`' + usage.name + '`');
  }
  return owners.empty() ? fmt::format("see `assertcat {} --help`", own.name)
                        : "it belongs to " + llvm::join(owners, ", ");
}

}  // namespace

std::string describe_unknown_command(std::string_view word, std::span<const Usage> usages) {
  const std::string_view bare = llvm::StringRef(word).ltrim('-');
  std::vector<std::string_view> names = {"version"};
  names.reserve(usages.size() + 1);
  for (const Usage& usage : usages) names.emplace_back(usage.name);
  const std::string_view meant = likely_meant(bare, names);
  std::string advice = "see `assertcat --help`";
  if (!llvm::is_contained(names, bare) && llvm::sys::fs::exists(word)) {
    advice = fmt::format("did you mean `assertcat audit {}`?", shell_word(word));
  } else if (!meant.empty()) {
    advice = fmt::format("did you mean `{}`?", meant == names.front() ? "--version" : meant);
  } else if (word.starts_with('-')) {
    return "the command comes first; " + advice;
  }
  return fmt::format("there is no command {}; {}", in_quotes(word), advice);
}

std::string describe_extra_arguments(std::span<const std::string> extras, std::string_view command,
                                     std::span<const Usage> usages) {
  const auto option = std::ranges::find_if(
      extras, [](const std::string& word) { return word.size() > 1 && word.starts_with('-'); });
  if (option == extras.end()) {
    return fmt::format("{} is one argument too many; see `assertcat {} --help`",
                       in_quotes(extras.front()), command);
  }
  const llvm::StringRef name = llvm::StringRef(*option).split('=').first;
  const Usage& own = *std::ranges::find(usages, command, &Usage::name);
  return fmt::format("`{}` has no option {}; {}", command, in_quotes(name),
                     advice_on_option(name, own, usages));
}

}  // namespace assertcat::cli
