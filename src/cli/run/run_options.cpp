#include "cli/run/run_options.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <random>

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include "cli/run/run_faults.h"
#include "report/log/pastable_word.h"
#include "run/plan/plan.h"
#include "support/error.h"
#include "support/text.h"
#include "trees/path.h"

namespace assertcat::cli {
namespace {

using run::FaultType;
using run::kFaultNames;
using run::Service;
using run::Settings;

constexpr uint64_t kDefaultTimelines = 8;
constexpr uint64_t kMaxTimelines = 1'000'000;

constexpr double kNotGiven = std::numeric_limits<double>::lowest();

struct TimeOption {
  const char* name;
  double Settings::* value;
  double least;
  const char* help;
  double for_containers = 0;  // its default there, if that is another
};

constexpr std::array<TimeOption, 4> kTimeOptions = {{
    {"duration", &Settings::duration, 0, "For how long each timeline starts drivers", 6},
    {"fault-interval", &Settings::fault_interval, 0.001, "The mean time from fault to fault"},
    {"timeout", &Settings::command_timeout, 0.001,
     "A command that takes longer is killed and fails"},
    {"setup-timeout", &Settings::setup_timeout, 0.001, "How long services may take to be ready",
     120},
}};

Option with_setting(const std::string& name, std::string value_name, std::string help,
                    Option::Target target) {
  return {.names = "--" + name,
          .value_name = std::move(value_name),
          .help = std::move(help),
          .target = target,
          .setting = "run." + name};
}

std::vector<Service> parse_services(const std::vector<std::string>& texts) {
  const auto suits_a_name = [](char c) {
    return llvm::isAlnum(c) || c == '_' || c == '-' || c == '.';
  };
  std::vector<Service> services;
  for (const std::string& text : texts) {
    const auto [name, command] = llvm::StringRef(text).split('=');
    if (name.empty() || name.size() > 100 || name[0] == '.' ||
        !std::ranges::all_of(name, suits_a_name) || command.trim().empty()) {
      throw Error(fmt::format(
          "--service takes NAME=COMMAND, with a name of letters, digits, - and _, not {}",
          in_quotes(text)));
    }
    if (std::ranges::count(services, name.str(), &Service::name) > 0) {
      throw Error(fmt::format("two services are named {}", name.str()));
    }
    services.push_back({name.str(), command.str()});
  }
  return services;
}

void add_ports(std::vector<Service>& services, const std::vector<std::string>& texts) {
  std::set<uint16_t> taken;
  for (const std::string& text : texts) {
    const auto [name, number] = llvm::StringRef(text).split('=');
    uint16_t port = 0;
    if (number.getAsInteger(10, port) || port == 0) {
      throw Error(fmt::format("--port takes NAME=PORT, with a port from 1 to 65535, not {}",
                              in_quotes(text)));
    }
    const auto service = std::ranges::find(services, name.str(), &Service::name);
    if (service == services.end()) {
      throw Error(fmt::format("--port {}: no --service is named {}", text, in_quotes(name)));
    }
    if (!taken.insert(port).second) throw Error(fmt::format("port {} is given twice", port));
    service->ports.insert(port);
  }
}

void choose_templates(std::vector<TestTemplate>& templates, const std::vector<std::string>& names) {
  if (names.empty()) return;
  std::vector<std::string> known;
  known.reserve(templates.size());
  for (const TestTemplate& each : templates) known.push_back(each.name);
  for (const std::string& name : names) {
    if (llvm::is_contained(known, name)) continue;
    throw Error(fmt::format("--template: no template is named {}; there are {}", in_quotes(name),
                            llvm::join(known, ", ")));
  }
  std::erase_if(templates, [&](const auto& each) { return !llvm::is_contained(names, each.name); });
}

}  // namespace

void RunOptions::add_options(Usage& usage) {
  std::vector<Option>& options = usage.options;
  options = {
      {.names = "TEMPLATE_DIR",
       .help = "A test template, or a folder of them",
       .target = &templates},
      with_setting("compose", "FILE",
                   "Run this project on Docker, with the templates in its images (repeatable)",
                   &compose_files),
      with_setting("service", "NAME=COMMAND",
                   "Start this shell command for each timeline; its data folder is "
                   "$ASSERTCAT_DATA_DIR (repeatable)",
                   &services),
      with_setting("port", "NAME=PORT", "A service's TCP port, to wait for and to cut (repeatable)",
                   &ports),
      {.names = "--ready",
       .help = "Whether commands wait for setup_complete or for the ports (default: setup, if a "
               "service uses an SDK or the catalog sends it)",
       .target = &ready,
       .choices = {"setup", "ports"},
       .setting = "run.ready"},
      with_setting("faults", "LIST",
                   "Some of kill,pause,network,throttle, or none (default: all that work)",
                   &faults),
      with_setting("fault-length", "MIN..MAX",
                   fmt::format("How many seconds a fault lasts (default: {}..{})",
                               settings.fault_length.least, settings.fault_length.most),
                   &fault_length),
      with_setting("exclude-from-faults", "NAME", "Spare this service (repeatable)",
                   &excluded_from_faults),
      with_setting("kill-command-containers", "", "Also kill the containers that hold commands",
                   &kills_command_containers),
      with_setting("catalog", "DIR", "Also catalog the assertions in this folder (repeatable)",
                   &catalogs),
      with_setting("seed", "N", "Where the choices come from (default: a new one)", &seed),
      with_setting(
          "timelines", "N",
          fmt::format("How many (default: {}, or more to reach every command)", kDefaultTimelines),
          &timelines),
      with_setting("template", "NAME", "Run only the templates of this name (repeatable)",
                   &template_names),
      with_setting("keep-data", "", "Also keep the data of the timelines that pass",
                   &settings.keeps_data),
      with_setting("no-libvoidstar", "", "Give the SDKs no libvoidstar.so, and so no seed",
                   &has_no_voidstar),
      {"--only-timeline", "N", "Run only this timeline of the seed", &only_timeline},
  };
  for (const TimeOption& time : kTimeOptions) {
    settings.*time.value = kNotGiven;
    const std::string other =
        time.for_containers > 0 ? fmt::format(", or {} with --compose", time.for_containers) : "";
    options.push_back(
        with_setting(time.name, "SECONDS",
                     fmt::format("{} (default: {}{})", time.help, Settings().*time.value, other),
                     &(settings.*time.value)));
  }
  options.push_back({.names = "-o,--output",
                     .value_name = "DIR",
                     .help = "Where logs and the report go (default: assertcat-run)",
                     .target = &output});
  options.push_back({.value_name = "DIR", .target = &configured_output, .setting = "run.output"});
  checks.add_options(usage);
  input.add_scan_options(usage);
}

void RunOptions::require_one_backend() const {
  if (compose_files.empty()) {
    if (templates.empty())
      throw Error("give a TEMPLATE_DIR or --compose; see `assertcat run --help`");
  } else if (!templates.empty() || !services.empty() || !ports.empty() || ready == "ports") {
    throw Error(
        "--compose takes the templates and services from its project, so give no TEMPLATE_DIR, "
        "--service or --port with it");
  }
}

void RunOptions::complete_settings(const Context& context) {
  for (const TimeOption& time : kTimeOptions) {
    double& value = settings.*time.value;
    if (value == kNotGiven) {
      const bool has_other = settings.has_containers && time.for_containers > 0;
      value = has_other ? time.for_containers : Settings().*time.value;
    }
    if (std::isfinite(value) && value >= time.least) continue;
    throw Error(
        fmt::format("--{} takes at least {} seconds, not {}", time.name, time.least, value));
  }
  for (const auto& [name, count] :
       {std::pair{"timelines", timelines}, {"only-timeline", only_timeline}}) {
    if (!count || (*count >= 1 && *count <= kMaxTimelines)) continue;
    throw Error(fmt::format("--{} takes a number from 1 to {}", name, kMaxTimelines));
  }
  choose_templates(settings.templates, template_names);
  settings.seed = seed.value_or(std::random_device()() % 1'000'000'000);
  settings.is_one_timeline = only_timeline.has_value();
  settings.first_timeline = only_timeline.value_or(1);
  settings.timelines = only_timeline
                           ? 1
                           : timelines.value_or(std::max(
                                 kDefaultTimelines, run::timelines_to_cover(settings.templates)));
  if (settings.has_containers) {
    settings.ready = run::Ready::kSetup;
  } else {
    settings.services = parse_services(services);
  }
  add_ports(settings.services, ports);
  if (ready == "ports" && ports.empty()) throw Error("--ready ports needs a --port to wait for");
  if (!ready.empty()) settings.ready = ready == "setup" ? run::Ready::kSetup : run::Ready::kPorts;
  choose_faults(*this, context);
  // More than this are seldom idle enough, and each has its own services to hold in memory.
  constexpr unsigned kMaxDefaultJobs = 8;
  const unsigned jobs = context.options.jobs;
  settings.jobs = std::min<uint64_t>(
      settings.timelines, jobs > 0 ? jobs : std::min(context.workers.jobs(), kMaxDefaultJobs));
  if (has_no_voidstar) settings.voidstar = run::Voidstar::kNone;
  settings.environment = context.environment;
}

std::string RunOptions::name_for_own_folder(const std::string& name,
                                            const std::string& parent) const {
  const bool is_among_templates = std::ranges::any_of(templates, [&](const auto& folder) {
    return is_within(parent, std::filesystem::canonical(folder).string());
  });
  return is_among_templates ? "helper_" + name : name;
}

std::vector<std::string> RunOptions::repeat_arguments(const Context& context) const {
  std::vector<std::string> words = templates;
  const auto add = [&](std::string name, std::string value) {
    if (!value.empty()) words.insert(words.end(), {std::move(name), std::move(value)});
  };
  const auto add_each = [&](const std::string& name, std::span<const std::string> values) {
    for (const std::string& value : values) add(name, value);
  };
  add("--config", context.options.config_file);
  add_each("--compose", compose_files);
  if (kills_command_containers) words.emplace_back("--kill-command-containers");
  add_each("--service", services);
  add_each("--port", ports);
  add("--ready", ready);
  add_each("--catalog", catalogs);
  add_each("--exclude", context.options.excludes);
  add("-p", input.build.compile_commands);
  add_each("-I", input.build.include_folders);
  add_each("-D", input.build.defines);
  add_each("-U", input.build.undefines);
  add("--std", input.build.standard);
  add_each("--tags", input.build.tags);
  add_each("--features", input.build.features);
  add_each("--cfg", input.build.cfgs);
  add_each("--ignore", checks.ignored);
  if (checks.keep_going) words.emplace_back("--keep-going");
  add_each("--template", template_names);
  if (has_no_voidstar) words.emplace_back("--no-libvoidstar");
  if (!settings.services.empty()) {
    std::vector<std::string> names;
    names.reserve(settings.faults.size());
    for (const FaultType type : settings.faults) {
      names.emplace_back(kFaultNames[static_cast<size_t>(type)]);
    }
    add("--faults", names.empty() ? "none" : llvm::join(names, ","));
    add("--fault-length",
        fmt::format("{}..{}", settings.fault_length.least, settings.fault_length.most));
    add_each("--exclude-from-faults", excluded_from_faults);
  }
  // Defaults too, or assertcat.toml could replace them.
  for (const TimeOption& time : kTimeOptions) {
    add(fmt::format("--{}", time.name), fmt::format("{}", settings.*time.value));
  }
  if (timelines) add("--timelines", std::to_string(*timelines));
  add("--seed", std::to_string(settings.seed));
  return words;
}

std::string run_command_line(std::span<const std::string> arguments) {
  std::string command = "assertcat run";
  for (const std::string& word : arguments) command += ' ' + report::pastable_word(word);
  return command;
}

}  // namespace assertcat::cli
