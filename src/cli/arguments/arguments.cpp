#include "cli/arguments/arguments.h"

#include <algorithm>
#include <type_traits>

#include <CLI/CLI.hpp>
#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>

#include "cli/arguments/config_file.h"
#include "cli/arguments/manual.h"
#include "cli/arguments/suggestions.h"
#include "cli/version.h"
#include "support/error.h"
#include "trees/disk/disk.h"
#include "trees/path.h"

namespace assertcat::cli {
namespace {

std::vector<Option> common_options(CommonOptions& common, const Usage& usage) {
  return {
      {"--format", "FORMAT", "How to print the result", &common.format, usage.formats},
      {.names = "--exclude",
       .value_name = "GLOB",
       .help = "Leave out matching files and folders (repeatable)",
       .target = &common.excludes,
       .setting = "exclude"},
      {.target = &common.waivers, .setting = "waiver"},
      {"-j,--jobs", "N",
       "Threads to use; for run and replay, also timelines at a time (default: one for each core)",
       &common.jobs},
      {"--color", "WHEN", "When to use colour", &common.color, {"auto", "always", "never"}},
      {"-q,--quiet", "", "Print no notes or progress, and no warnings unless they fail the command",
       &common.quiet},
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
  if (is_repeatable(option) && !option.choices.empty()) added->delimiter(',');
  if (!option.choices.empty()) added->check(CLI::IsMember(option.choices).description(""));
  added->type_name(value_label(option));
}

// A faulty file must not stop a command that has no use for it, such as `register`.
bool reads_config_file(const Usage& usage) {
  return std::ranges::any_of(usage.options, [](const Option& option) {
    return !option.setting.empty() || option.names == "CATALOG" || option.names == "LOG";
  });
}

// "" if it was not given.
std::string given_value(const CLI::App& app, std::string_view names) {
  const std::string name(names.substr(0, names.find(',')));
  const CLI::Option* option = name.empty() ? nullptr : app.get_option_no_throw(name);
  return option == nullptr || option->empty() ? "" : option->results().front();
}

// The command line wins: the file sets only the options that were not given.
void note_what_is_given(const CLI::App& app, std::span<const Option> options,
                        CommonOptions& common) {
  const bool on_host = given_value(app, "--root").empty() && given_value(app, "--image").empty();
  const CLI::Option* paths = app.get_option_no_throw("CATALOG");
  if (on_host && paths != nullptr && paths->count() == 1)
    common.config_folder = paths->results()[0];
  for (const Option& option : options) {
    if (!given_value(app, option.names).empty()) common.given_settings.push_back(option.setting);
  }
  // The file's `exclude` is about code, and must hide no log.
  if (app.get_option_no_throw("LOG") != nullptr) common.given_settings.emplace_back("exclude");
}

std::vector<Option> left_to_the_file(std::vector<Option> options, const CommonOptions& common) {
  std::erase_if(options, [&](const Option& option) {
    return option.setting.empty() || llvm::is_contained(common.given_settings, option.setting);
  });
  return options;
}

std::string config_file_in(const FileSystem& host, const CommonOptions& common) {
  return common.config_file.empty() ? find_config_file(host, common.config_folder)
                                    : common.config_file;
}

void configure(const std::string& path, const std::string& text, const std::vector<Option>& options,
               const CommonOptions& common) {
  std::vector<Option> known = options;
  const std::vector<std::unique_ptr<Command>> commands = make_commands();
  for (const auto& command : commands) llvm::append_range(known, command->usage().options);
  apply_config_file(path, text, left_to_the_file(options, common), known);
}

// With the common ones.
std::vector<Option> options_of(const Usage& usage, CommonOptions& common) {
  std::vector<Option> options = usage.options;
  if (reads_config_file(usage)) {
    options.push_back({"--config", "FILE", "Read settings from this file (default: assertcat.toml)",
                       &common.config_file});
  }
  std::ranges::move(common_options(common, usage), std::back_inserter(options));
  return options;
}

bool is_shown(const Option& option, const Usage& usage) {
  if (option.names.empty() || (option.names == "--format" && usage.formats.size() < 2))
    return false;
  return !llvm::is_contained(usage.unused, spellings_of(option).back());
}

bool is_strict(std::span<const Option> options) {
  const auto strict = std::ranges::find(options, "--strict", &Option::names);
  return strict != options.end() && *std::get<bool*>(strict->target);
}

const Usage* find_usage(std::span<const Usage> usages, std::string_view name) {
  const auto found = std::ranges::find(usages, name, &Usage::name);
  return found == usages.end() ? nullptr : &*found;
}

std::string program_help(std::span<const Usage> usages) {
  CLI::App app(fmt::format("{}.\n", kSummary), "assertcat");
  app.add_flag("-V,--version")->description("Print the versions and exit");
  app.require_subcommand(1);
  app.get_formatter()->label("SUBCOMMAND", "COMMAND");
  app.get_formatter()->column_width(16);
  for (const Usage& usage : usages)
    app.add_subcommand(usage.name, usage.summary)->group("Commands");
  app.footer(fmt::format(
      "Examples:\n{}\n\nExit status: {}.\n`assertcat help COMMAND` has each command's options.",
      kExamples, kExitStatuses));
  return app.help();
}

}  // namespace

std::vector<Usage> Manual::shown_usages() {
  std::vector<Usage> usages;
  usages.reserve(commands_.size());
  for (const auto& command : commands_) {
    Usage& usage = usages.emplace_back(command->usage());
    usage.options = options_of(usage, common_);
    std::erase_if(usage.options, [&](const Option& option) { return !is_shown(option, usage); });
  }
  return usages;
}

std::string Manual::help(std::string_view command) const {
  if (command.empty()) return program_help(usages_);
  const Usage* usage = find_usage(usages_, command);
  if (usage == nullptr) throw Error(describe_unknown_command(command, usages_));
  CLI::App app(usage->summary + ".\n", "assertcat " + usage->name);
  for (const Option& option : usage->options) add_option(app, option);
  app.footer("Examples:\n" + usage->examples);
  return app.help();
}

void configure_again(const Usage& usage, const Tree& host, CommonOptions& common) {
  const std::vector<Option> options = options_of(usage, common);
  const std::string path = config_file_in(*host.files, common);
  const ErrorOr<Resolved> real = resolve(*host.files, host.absolute(path));
  // A pipe cannot be read twice.
  if (!common.config_file.empty() && (!real || real->status.type != FileType::kRegular)) return;
  for (const Option& option : left_to_the_file(options, common)) {
    std::visit([]<class T>(T* target) { *target = T(); }, option.target);
  }
  if (real && !path.empty()) {
    const ErrorOr<std::string> text = host.files->read(real->path, real->status.size);
    if (!text) throw Error(fmt::format("cannot read {}: {}", path, text.getError().message()));
    configure(path, *text, options, common);
  }
  common.strict = is_strict(options);
}

Command* parse_arguments(std::span<const char* const> arguments,
                         std::span<const std::unique_ptr<Command>> commands, CommonOptions& common,
                         llvm::raw_ostream& out) {
  const std::string_view first = arguments.size() > 1 ? arguments[1] : "--help";
  if (first == "-h" || first == "--help") {
    out << Manual().help(arguments.size() > 2 && *arguments[2] != '-' ? arguments[2] : "");
    return nullptr;
  }
  if (first == "-V" || first == "--version") {
    out << version_text();
    return nullptr;
  }
  std::vector<Usage> usages;
  usages.reserve(commands.size());
  for (const auto& command : commands) usages.push_back(command->usage());
  const Usage* usage = find_usage(usages, first);
  if (usage == nullptr) throw Error(describe_unknown_command(first, usages));

  if (const auto dashes = std::ranges::find(arguments, std::string_view("--"));
      usage->trailing != nullptr && dashes != arguments.end()) {
    usage->trailing->assign(dashes + 1, arguments.end());
    arguments = {arguments.begin(), dashes};
  }
  CLI::App app;
  const std::vector<Option> options = options_of(*usage, common);
  for (const Option& option : options) add_option(app, option);
  try {
    app.parse(static_cast<int>(arguments.size()) - 1, arguments.data() + 1);
  } catch (const CLI::CallForHelp&) {
    out << Manual().help(first);
    return nullptr;
  } catch (const CLI::ParseError& error) {
    // A mistyped option is the cause of whatever else is amiss.
    std::vector<std::string> extras = app.remaining();
    std::erase(extras, "--");
    if (!extras.empty()) throw Error(describe_extra_arguments(extras, first, Manual().usages()));
    throw Error(fmt::format("{}; see `assertcat {} --help`", error.what(), first));
  }
  if (reads_config_file(*usage)) {
    note_what_is_given(app, options, common);
    const std::string path = config_file_in(Disk(), common);
    if (!path.empty()) configure(path, read_host_file(path), options, common);
  }
  common.strict = is_strict(options);
  return commands[usage - usages.data()].get();
}

}  // namespace assertcat::cli
