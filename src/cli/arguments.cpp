#include "cli/arguments.h"

#include <algorithm>
#include <type_traits>

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include "cli/config_file.h"
#include "cli/version.h"
#include "support/error.h"
#include "support/text.h"

namespace assertcat::cli {
namespace {

constexpr const char* kDescription =
    "Finds the Antithesis assertions in an image and hands them to the runtime.\n";
constexpr const char* kFooter =
    "Examples:\n"
    "  assertcat list src/             what does this code assert?\n"
    "  assertcat audit --image app.tar what is wrong with this image?\n"
    "  assertcat build -o /manifest    write the manifest, as a Dockerfile step\n\n"
    "Exit status: 0 done, 1 the input is at fault, 2 could not run.\n"
    "`assertcat COMMAND --help` has each command's options.";

std::vector<Option> common_options(CommonOptions& common, const Usage& usage) {
  return {
      {"--format", "FORMAT", "How to print the result", &common.format, usage.formats},
      {"--exclude",
       "GLOB",
       "Leave out matching files and folders (repeatable)",
       &common.excludes,
       {},
       false,
       "exclude"},
      {"-j,--jobs", "N", "Threads to use (default: one for each core)", &common.jobs},
      {"--color", "WHEN", "When to use colour", &common.color, {"auto", "always", "never"}},
      {"-q,--quiet", "", "Print no notes, warnings or progress", &common.quiet},
      {"-v,--verbose", "", "Say more", &common.verbose},
  };
}

void add_option(CLI::App& app, const Option& option) {
  if (option.names.empty()) return;  // it is set only by the configuration file
  CLI::Option* added = std::visit(
      [&]<class T>(T* target) -> CLI::Option* {
        if constexpr (std::is_same_v<T, bool>) {
          return app.add_flag(option.names, *target, option.help);
        } else if constexpr (std::is_same_v<T, std::vector<DescribedWrapper>> ||
                             std::is_same_v<T, std::vector<Waiver>>) {
          return nullptr;
        } else {
          return app.add_option(option.names, *target, option.help);
        }
      },
      option.target);
  // A repeatable option takes one value each time, so that it does not swallow the catalog.
  if (option.names.starts_with('-')) added->allow_extra_args(false);
  added->required(option.required);
  if (!option.choices.empty()) added->check(CLI::IsMember(option.choices).description(""));
  added->type_name(option.choices.empty() ? option.value_name
                                          : CLI::detail::join(option.choices, "|"));
}

// A faulty file must not stop a command that has no use for it, such as `register`.
bool reads_config_file(const Usage& usage) {
  return std::ranges::any_of(usage.options, [](const Option& option) {
    return !option.setting.empty() || option.names == "CATALOG";
  });
}

// "" if it was not given.
std::string given_value(const CLI::App& app, std::string_view names) {
  const std::string name(names.substr(0, names.find(',')));
  const CLI::Option* option = name.empty() ? nullptr : app.get_option_no_throw(name);
  return option == nullptr || option->empty() ? "" : option->results().front();
}

// The command line wins: the file sets only the options that were not given.
void configure(const CLI::App& app, std::vector<Option> options, std::span<const Usage> usages) {
  std::string path = given_value(app, "--config");
  if (path.empty()) {
    const bool on_host = given_value(app, "--root").empty() && given_value(app, "--image").empty();
    path = find_config_file(on_host ? given_value(app, "CATALOG") : "");
  }
  if (path.empty()) return;
  std::vector<Option> known = options;
  for (const Usage& usage : usages)
    known.insert(known.end(), usage.options.begin(), usage.options.end());
  std::erase_if(options,
                [&](const Option& option) { return !given_value(app, option.names).empty(); });
  apply_config_file(path, options, known);
}

void reject_unknown_command(std::string_view word, std::span<const Usage> usages) {
  std::vector<std::string_view> names;
  for (const Usage& usage : usages) {
    if (usage.name == word) return;
    names.emplace_back(usage.name);
  }
  const std::string_view suggestion = nearest(word, names);
  throw Error(fmt::format("there is no command {}; {}", in_quotes(word),
                          suggestion.empty() ? "see `assertcat --help`"
                                             : fmt::format("did you mean `{}`?", suggestion)));
}

}  // namespace

Command* parse_arguments(std::span<const char* const> arguments,
                         std::span<const std::unique_ptr<Command>> commands, CommonOptions& common,
                         llvm::raw_ostream& out) {
  CLI::App app(kDescription, "assertcat");
  app.set_version_flag("--version", version_text, "Print the versions and exit");
  app.require_subcommand(1);
  app.get_formatter()->label("SUBCOMMAND", "COMMAND");

  const std::string_view first = arguments.size() > 1 ? arguments[1] : "--help";
  std::vector<Usage> usages;
  Command* chosen = nullptr;
  std::vector<Option> options;
  for (const auto& command : commands) {
    const Usage& usage = usages.emplace_back(command->usage());
    CLI::App& sub = *app.add_subcommand(usage.name, usage.summary)->group("Commands");
    if (usage.name != first) continue;
    chosen = command.get();
    sub.footer("Examples:\n" + usage.examples);
    options = usage.options;
    if (const auto dashes = std::ranges::find(arguments, std::string_view("--"));
        usage.trailing != nullptr && dashes != arguments.end()) {
      usage.trailing->assign(dashes + 1, arguments.end());
      arguments = {arguments.begin(), dashes};
    }
    if (reads_config_file(usage)) {
      options.push_back({"--config", "FILE",
                         "Read settings from this file (default: assertcat.toml)",
                         &common.config_file});
    }
    std::ranges::move(common_options(common, usage), std::back_inserter(options));
    for (const Option& option : options) add_option(sub, option);
  }
  app.footer(kFooter);
  if (!first.starts_with('-')) reject_unknown_command(first, usages);

  try {
    app.parse(static_cast<int>(arguments.size()), arguments.data());
    const CLI::App& sub = *app.get_subcommands().front();
    if (sub.get_option_no_throw("--config") != nullptr) configure(sub, std::move(options), usages);
    return chosen;
  } catch (const CLI::CallForHelp&) {
    out << app.help();
  } catch (const CLI::CallForVersion& version) {
    out << version.what();
  } catch (const CLI::ParseError& error) {
    if (chosen == nullptr) throw Error("the command comes first; see `assertcat --help`");
    throw Error(fmt::format("{}; see `assertcat {} --help`", error.what(), first));
  }
  return nullptr;
}

}  // namespace assertcat::cli
