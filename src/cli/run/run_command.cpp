#include <algorithm>

#include <fmt/core.h>

#include "cli/report/report_printing.h"
#include "cli/run/run_preparation.h"
#include "output/report/wording.h"
#include "run/run.h"
#include "support/error.h"
#include "support/text.h"

namespace assertcat::cli {
namespace {

bool may_hold_failure(const std::string& folder, const Context& context) {
  try {
    return report_of(folder, context).failures() > 0;
  } catch (const Error&) {
    return true;
  }
}

bool ran_commands(const report::Report& report) {
  return std::ranges::any_of(report.runs.front().timelines, [](const auto& timeline) {
    return std::ranges::count(timeline.spans, report::Span::Type::kCommand, &report::Span::type) >
           0;
  });
}

// On a terminal, the status line says as much.
void print_timeline(const Context& context, const std::string& text) {
  if (context.options.quiet || context.err.stream.is_displayed()) return;
  context.err.stream << printable(text) << '\n';
}

class RunCommand : public Command {
 public:
  Usage usage() override {
    Usage usage{.name = "run",
                .summary = "Run a test template locally, with faults, and report",
                .examples = fmt::format(
                    "  assertcat run --compose config/docker-compose.yaml\n"
                    "  assertcat run test/v1/bank --seed 7 --timelines 20 --duration 2\n"
                    "  assertcat run test/v1 --catalog src/ --port db=6379 \\\n"
                    "    --service 'db=redis-server --dir \"$ASSERTCAT_DATA_DIR\"'\n\n{}",
                    report::kNotDeterministic),
                .formats = report_formats()};
    options_.add_options(usage);
    return usage;
  }

  ExitCode run(Context& context) override {
    std::optional<PreparedRun> prepared = prepare_run(options_, context);
    if (!prepared) return ExitCode::kInputAtFault;

    const std::string output = output_folder();
    const run::RunFolder folder(
        output, [&] { return options_.output.empty() && may_hold_failure(output, context); });
    if (!folder.kept_run().empty()) {
      context.note("the earlier run failed, so it is kept in " + folder.kept_run());
    }

    run::Interrupts interrupts;
    const run::Settings& settings = options_.settings;
    context.note(fmt::format(
        "seed {}; {} of {} s{}", settings.seed, counted(settings.timelines, "timeline"),
        settings.duration, settings.jobs > 1 ? fmt::format(", {} at a time", settings.jobs) : ""));
    context.note(report::kNotDeterministic);
    const std::string breakdown = run::run_templates(
        {settings, prepared->start_backend(folder), prepared->record, prepared->declarations,
         folder},
        interrupts,
        {.progress = context.progress,
         .note = [&](const std::string& text) { context.note(text); },
         .timeline_ended = [&](const std::string& text) { print_timeline(context, text); }});

    const report::Report report = report_of(output, context);
    // Verdicts would only say that nothing was reached.
    if (!breakdown.empty() && !ran_commands(report)) throw Error(breakdown);
    write_page(run::RunFolder::page_in(output), report);
    const ExitCode code = print_report(context, report);
    context.note(fmt::format("the timelines are drawn in {}", run::RunFolder::page_in(output)));
    if (!breakdown.empty()) throw Error(breakdown);
    if (report.runs.front().state != report::RunRecord::State::kInterrupted) return code;
    // As a shell reports a program that the signal ended.
    const int signal = interrupts.signal_number();
    return static_cast<ExitCode>(128 + (signal != 0 ? signal : SIGTERM));
  }

 private:
  [[nodiscard]] std::string output_folder() const {
    if (!options_.output.empty()) return options_.output;
    if (!options_.configured_output.empty()) return options_.configured_output;
    return options_.name_for_own_folder("assertcat-run", options_.settings.start_folder);
  }

  RunOptions options_;
};

}  // namespace

std::unique_ptr<Command> make_run_command() { return std::make_unique<RunCommand>(); }

}  // namespace assertcat::cli
