#include "cli/replay/replay_original.h"

#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

#include "cli/arguments/arguments.h"
#include "run/replay/outcome.h"
#include "run/system.h"
#include "support/error.h"
#include "support/text.h"
#include "trees/path.h"

namespace assertcat::cli {
namespace {

namespace host = std::filesystem;
using report::Property;
using report::RunRecord;
using report::TimelineRecord;

bool is_there(const std::string& path) {
  std::error_code error;
  return host::exists(path, error);
}

RunRecord read_run_folder(const std::string& folder) {
  if (!is_there(folder)) throw Error(fmt::format("there is no run folder {}", folder));
  if (!is_there(join_path(folder, report::kRunFile))) {
    throw Error(fmt::format("{} is no run folder: it has no {}", folder, report::kRunFile));
  }
  return report::read_run(host::canonical(folder));
}

void require_whole(const TimelineRecord& timeline, std::span<const Property> failures) {
  const std::string file = join_path(timeline.folder, report::kTimelineFile);
  if (timeline.seconds <= 0) {
    throw Error(fmt::format("{} holds no record: its run was killed, or is still running", file));
  }
  const bool is_in_order = std::ranges::all_of(timeline.spans, [&](const report::Span& span) {
    return span.start >= 0 && span.start <= span.end && span.end <= timeline.seconds;
  });
  if (!is_in_order || timeline.faults_began < 0 || timeline.faults_began > timeline.seconds) {
    throw Error(fmt::format("{} is damaged: its times are out of order", file));
  }
  for (const report::Violation& seen : timeline.violations) {
    if (std::ranges::count(failures, seen.message, &Property::message) > 0) continue;
    throw Error(fmt::format("{} is damaged: its logs lack the failure of {}", timeline.folder,
                            in_quotes(seen.message)));
  }
}

// The one that lost its record may be the one that failed.
void require_every_record(const RunRecord& run) {
  for (const host::directory_entry& entry : host::directory_iterator(run.folder)) {
    if (entry.is_directory() &&
        entry.path().filename().string().starts_with(report::kTimelinePrefix) &&
        !is_there(entry.path() / report::kTimelineFile)) {
      throw Error(
          fmt::format("{} is damaged: it has no {}", entry.path().string(), report::kTimelineFile));
    }
  }
}

const TimelineRecord& numbered(const RunRecord& run, uint64_t number) {
  const auto found = std::ranges::find(run.timelines, number, &TimelineRecord::number);
  if (found != run.timelines.end()) return *found;
  require_every_record(run);
  const uint64_t first = run.timelines.front().number;
  const uint64_t last = run.timelines.back().number;
  throw Error(fmt::format(
      "{} has no timeline {}, only {}", run.folder, number,
      first == last ? std::to_string(first)
                    : fmt::format("{} from {} to {}", run.timelines.size(), first, last)));
}

std::vector<Property> sought_in(const RunRecord& run, const TimelineRecord& timeline,
                                const std::string& property, const Context& context) {
  std::vector<Property> failures = run::failures_of(run, timeline, context.workers);
  require_whole(timeline, failures);
  const auto keep_only = [&](const std::set<std::string>& messages) {
    std::erase_if(failures, [&](const Property& each) { return !messages.contains(each.message); });
  };
  if (!property.empty()) {
    keep_only({property});
  } else if (std::ranges::any_of(failures, [&](const Property& each) {
               return run.replayed_failures.contains(each.message);
             })) {
    keep_only(run.replayed_failures);
  }
  return failures;
}

// Whether a checkout other than the run's own holds the run folder, and what the run ran.
bool is_in_other_checkout(const RunRecord& run, const std::string& here) {
  if (!is_within(run.folder, here) || is_within(run.folder, run.start_folder)) return false;
  const std::vector<std::string>& words = run.arguments;
  const auto compose = std::ranges::find(words, "--compose");
  const std::string& path = compose < words.end() - 1 ? compose[1] : words.front();
  const bool names_something = path != "." && !path.starts_with("..") && !path.starts_with('/');
  return names_something && is_there(path);
}

class RecordedRun : public Command {
 public:
  explicit RecordedRun(RunOptions& options) : options_(options) {}

  Usage usage() override {
    Usage usage{.name = "run"};
    options_.add_options(usage);
    return usage;
  }
  ExitCode run(Context& /*context*/) override { return ExitCode::kDone; }

 private:
  RunOptions& options_;
};

}  // namespace

Original read_original(const std::string& folder, std::optional<uint64_t> number,
                       const std::string& property, const Context& context) {
  const RunRecord run = read_run_folder(folder);
  if (run.timelines.empty()) throw Error(fmt::format("{} holds no timeline", folder));
  const auto failed = std::ranges::find_if(run.timelines, [&](const TimelineRecord& each) {
    return !number && each.failed() && !sought_in(run, each, property, context).empty();
  });
  // A replay of one that passed would read as a failure that is mended.
  if (!number && failed == run.timelines.end()) {
    require_every_record(run);
    throw Error(fmt::format("no timeline in {} failed{}; give --timeline N to replay one", folder,
                            property.empty() ? "" : ' ' + in_quotes(property)));
  }
  const TimelineRecord& timeline = number ? numbered(run, *number) : *failed;
  if (run.arguments.empty() || run.start_folder.empty()) {
    throw Error(fmt::format(
        "{} is from an earlier assertcat, which recorded too little for a replay. Where that run "
        "was started, this makes the timeline's choices again: {}",
        folder, run.command_for(timeline)));
  }
  std::vector<Property> failures = sought_in(run, timeline, property, context);
  if (failures.empty() && !property.empty()) {
    throw Error(fmt::format("timeline {} did not fail {}", timeline.number, in_quotes(property)));
  }
  return {run, timeline, std::move(failures)};
}

std::vector<std::string> enter_start_folder(const RunRecord& run, const std::string& given,
                                            const Context& context) {
  const std::string here = host::current_path();
  std::string folder = given;
  if (given.empty() && !is_there(run.start_folder)) {
    context.note(fmt::format("the run was started in {}, which is not here; -C DIR names its place",
                             run.start_folder));
    folder = here;
  } else if (given.empty()) {
    folder = is_in_other_checkout(run, here) ? here : run.start_folder;
  }
  run::checked(chdir(folder.c_str()), "replay in " + folder);
  folder = host::current_path();
  std::vector<std::string> arguments = run.arguments;
  for (std::string& word : arguments) {
    if (run.start_folder != "/" && is_within(word, run.start_folder)) {
      word.replace(0, run.start_folder.size(), folder);
    }
  }
  return arguments;
}

void parse_run_arguments(std::span<const std::string> arguments, RunOptions& options,
                         CommonOptions& common) {
  // The others are there for their keys in assertcat.toml.
  std::vector<std::unique_ptr<Command>> commands = make_commands();
  commands.insert(commands.begin(), std::make_unique<RecordedRun>(options));
  std::vector<const char*> words = {"assertcat", "run"};
  for (const std::string& word : arguments) words.push_back(word.c_str());
  if (parse_arguments(words, commands, common, llvm::nulls()) == nullptr) {
    throw Error("the run's recorded arguments are damaged");
  }
}

void warn_of_changes(const Original& original, const run::Settings& settings,
                     const Context& context) {
  const auto shortened = [](llvm::StringRef id) {
    id.consume_front("sha256:");
    return id.take_front(12).str();
  };
  for (const auto& [name, id] : original.run.images) {
    const auto now = settings.images.find(name);
    if (now == settings.images.end() || now->second == id) continue;
    context.warn(
        fmt::format("the image {} has changed since the run, from {} to {}; the replay "
                    "uses the new one",
                    name, shortened(id), shortened(now->second)));
  }
  for (const std::string& name : original.run.variables) {
    if (context.environment.contains(name)) continue;
    context.warn(
        fmt::format("{} was set for the run and is not set now; values are never recorded", name));
  }
  if (!original.timeline.is_seeded) {
    context.note("the run did not seed the SDKs, so their random numbers will differ");
  }
}

}  // namespace assertcat::cli
