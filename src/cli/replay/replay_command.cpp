#include "cli/replay/replay_command.h"

#include <cmath>
#include <filesystem>

#include <fmt/core.h>
#include <llvm/Support/FileSystem.h>

#include "cli/replay/replayer.h"
#include "support/error.h"
#include "support/text.h"
#include "support/tool.h"
#include "trees/path.h"

namespace assertcat::cli {
namespace {

namespace host = std::filesystem;

// `git bisect run` skips the commit. To it, 2 would mean that the failure came back.
constexpr auto kCannotTell = static_cast<ExitCode>(125);
constexpr auto kEndBisection = static_cast<ExitCode>(255);
constexpr uint64_t kMaxTimes = 10'000;

ExitCode cannot_tell(const Context& context, std::string_view why) {
  context.error(why);
  return kCannotTell;
}

// It is asked while another error is being reported, so it throws none.
bool is_bisecting(const Environment& environment) {
  try {
    const ToolResult path =
        run_tool({"git", "rev-parse", "--git-path", "BISECT_START"}, environment);
    return path.is_ok && llvm::sys::fs::exists(llvm::StringRef(path.output).rtrim('\n'));
  } catch (const Error&) {
    return false;
  }
}

class ReplayCommand : public Command {
 public:
  Usage usage() override {
    return {
        .name = "replay",
        .summary = "Run a failed timeline again, or shrink its faults",
        .examples =
            "  assertcat replay assertcat-run --timeline 3 --times 10\n"
            "  assertcat replay assertcat-run --shrink\n"
            "  git bisect run assertcat replay /tmp/failed-run --times 3\n\n"
            "Exit status: 1 if the failure comes back, 0 if not, 125 if this checkout "
            "cannot tell.",
        .options = {{"RUN", "", "The run folder (default: assertcat-run)", &run_},
                    {"--timeline", "N", "Which one (default: the first that failed)", &timeline_},
                    {"--property", "MESSAGE", "Judge only this one of its failures", &property_},
                    {"--times", "K", "Replay it this often, and count the failures", &times_},
                    {"--shrink", "", "Drop and shorten faults while it still fails", &shrinks_},
                    {"--time-limit", "SECONDS",
                     fmt::format("For --shrink, which then gives its best so far (default: {})",
                                 time_limit_),
                     &time_limit_},
                    {.names = "--timing",
                     .help = "What the faults are tied to (default: progress)",
                     .target = &timing_,
                     .choices = {"progress", "clock"}},
                    {"-C,--directory", "DIR",
                     "The checkout to run in (default: where the run was started)", &directory_},
                    {"-o,--output", "DIR", "Where the replays go (default: a new assertcat-replay)",
                     &output_}},
        .unused = {"--exclude"}};
  }

  ExitCode run(Context& context) override {
    check_options();
    Original original = read_original(run_, timeline_, property_, context);
    if (shrinks_ && original.failures.empty()) {
      throw Error(fmt::format("timeline {} did not fail, so there is nothing to shrink",
                              original.timeline.number));
    }
    // Or the search could slip from one failure to another.
    if (shrinks_) original.failures.resize(1);
    if (!output_.empty()) resolve_output(original);
    parent_ = host::current_path();
    if (is_within(parent_, original.run.folder)) parent_ = parent_of(original.run.folder);
    const std::vector<std::string> arguments =
        enter_start_folder(original.run, directory_, context);
    announce(original, arguments, context);
    // From here on, what goes wrong may be mended in another commit.
    try {
      return replay(original, arguments, context);
    } catch (const std::exception& error) {
      return cannot_tell(context, error.what());
    }
  }

 private:
  void check_options() const {
    if (times_ && (*times_ < 1 || *times_ > kMaxTimes)) {
      throw Error(fmt::format("--times takes a number from 1 to {}", kMaxTimes));
    }
    if (times_ && shrinks_) throw Error("--shrink chooses how often to try, so give no --times");
    if (std::isnan(time_limit_) || time_limit_ <= 0) {
      throw Error("--time-limit takes a number of seconds above 0");
    }
  }

  void resolve_output(const Original& original) {
    output_ = host::weakly_canonical(host::absolute(output_));
    if (is_within(output_, original.run.folder)) {
      throw Error(fmt::format("a replay never writes into {}; give -o another folder", run_));
    }
    if (!host::exists(output_) || (host::is_directory(output_) && host::is_empty(output_))) return;
    // A run may be the only record of its failure.
    if (!host::exists(join_path(output_, report::kRunFile)) ||
        report::read_run(output_).replayed_timeline == 0) {
      throw Error(
          fmt::format("{} is not empty, and is no replay; give -o another folder", output_));
    }
  }

  // The folder may be someone else's, and its arguments hold shell commands.
  static void announce(const Original& original, std::span<const std::string> arguments,
                       const Context& context) {
    context.note(fmt::format("replaying timeline {} in {}, as recorded by: {}",
                             original.timeline.number, host::current_path().string(),
                             run_command_line(arguments)));
    if (original.failures.empty()) context.note("that timeline passed, so any failure counts");
    for (const report::Property& failure : original.failures) {
      context.note("looking for the failure of " + in_quotes(failure.message));
    }
  }

  ExitCode replay(const Original& original, std::span<const std::string> arguments,
                  const Context& context) {
    RunOptions options;
    CommonOptions common;
    parse_run_arguments(arguments, options, common);
    common.jobs = context.options.jobs;
    common.quiet = context.options.quiet;
    common.verbose = context.options.verbose;
    const Context run_context{context.out, context.err,      context.environment,
                              common,      context.progress, context.workers};
    options.only_timeline.reset();
    // No more than these run side by side.
    options.timelines = shrinks_ ? kMaxTimes : times_.value_or(1);
    // Only one failure is judged, so a gap in the catalog does no harm.
    options.checks.keep_going = true;
    std::optional<PreparedRun> prepared = prepare_run(options, run_context);
    if (!prepared) return kCannotTell;
    prepared->record.arguments.assign(arguments.begin(), arguments.end());
    prepared->record.command = original.run.command;
    warn_of_changes(original, options.settings, context);

    if (output_.empty()) {
      output_ = run::unused_path(
          join_path(parent_, options.name_for_own_folder("assertcat-replay", parent_)));
    }
    const run::Timing timing = timing_ == "clock" ? run::Timing::kClock : run::Timing::kProgress;
    Replayer replayer(original, options.settings, *prepared, timing, output_, run_context);
    const report::ReplayResult result =
        shrinks_ ? replayer.shrink(time_limit_) : replayer.repeat(times_.value_or(1));
    context.progress.clear();
    context.options.format == "json" ? print_json(context.out.stream, result)
                                     : print_text(context.out, result);
    context.out.stream.flush();

    if (const int signal = replayer.signal_number()) return static_cast<ExitCode>(128 + signal);
    if (result.failed > 0) {
      if (!replayer.breakdown().empty()) context.warn(replayer.breakdown());
      return ExitCode::kInputAtFault;
    }
    if (!replayer.breakdown().empty()) return cannot_tell(context, replayer.breakdown());
    return result.inconclusive == result.replays ? kCannotTell : ExitCode::kDone;
  }

  std::string run_ = "assertcat-run";
  std::optional<uint64_t> timeline_;
  std::string property_;
  std::optional<uint64_t> times_;
  bool shrinks_ = false;
  double time_limit_ = 160;
  std::string timing_;
  std::string directory_;
  std::string output_;
  std::string parent_;  // of the output, if none was given
};

}  // namespace

ExitCode replay_error_code(const Environment& environment) {
  return is_bisecting(environment) ? kEndBisection : ExitCode::kCouldNotRun;
}

std::unique_ptr<Command> make_replay_command() { return std::make_unique<ReplayCommand>(); }

}  // namespace assertcat::cli
