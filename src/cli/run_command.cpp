#include <algorithm>
#include <filesystem>

#include <fmt/core.h>

#include "cli/report_printing.h"
#include "cli/run_catalog.h"
#include "cli/run_images.h"
#include "cli/run_isolation.h"
#include "cli/run_options.h"
#include "cli/template_check.h"
#include "manifest/waivers.h"
#include "output/report/output.h"
#include "output/report/wording.h"
#include "run/backends/host/host_backend.h"
#include "run/run.h"
#include "support/atomic_file.h"
#include "support/error.h"
#include "support/text.h"
#include "trees/path.h"

namespace assertcat::cli {
namespace {

void write_page(const std::string& path, const report::Report& report) {
  std::string page;
  llvm::raw_string_ostream stream(page);
  report::print_html(stream, report);
  write_file_atomically(path, page);
}

report::Report report_of(const std::string& folder, const Context& context) {
  report::Sources sources = report::find_sources({&folder, 1});
  sources.waivers = context.options.waivers;
  return make_report(std::move(sources), context.workers);
}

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

ExitCode refuse(const Context& context, std::string_view advice) {
  context.err.stream << context.err.paint(Paint::kRed, "error")
                     << ": nothing was run, because of the findings above" << advice << '\n';
  return ExitCode::kInputAtFault;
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
    const Tree host = std::move(Input().open(context).front());
    options_.require_one_backend();
    std::optional<ComposeImages> images;
    if (!options_.compose_files.empty()) {
      images.emplace(options_, context);
    } else if (check_host_templates(context, options_.templates)) {
      options_.settings.templates = runnable_templates(host);
      drop_excluded(options_.settings.templates, context, options_.templates);
    } else {
      return refuse(context, "; --exclude NAME leaves a template or a command out");
    }
    options_.complete_settings(context);
    options_.settings.start_folder = host.working_directory;
    std::optional<Catalog> catalog = catalog_for_run(
        options_, context, images ? std::span(images->trees()) : std::span<const Tree>());
    if (!catalog) return refuse(context, "; --keep-going runs with what there is");
    if (!images) isolate_on_host(options_.settings, *catalog, context);
    if (options_.ready.empty() && sends_setup_complete(*catalog)) {
      options_.settings.ready = run::Ready::kSetup;
    }
    const std::vector<Declaration> declarations =
        with_waivers(declarations_of(catalog->sites), context.options.waivers);
    // Each start of a command copies our page tables.
    catalog.reset();

    const std::string output = output_folder(host);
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
    const std::vector<std::string> arguments = options_.repeat_arguments(context);
    const std::string repeat = repeat_command(
        arguments,
        run::unused_path(own_name(host, fmt::format("assertcat-run-repeat-{}", settings.seed))));
    const std::string breakdown = run::run_templates(
        {settings, images ? std::move(*images).start_backend(folder) : run::make_host_backend,
         repeat, arguments, declarations, folder},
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
  [[nodiscard]] std::vector<TestTemplate> runnable_templates(const Tree& host) const {
    std::vector<TestTemplate> found;
    for (const std::string& folder : options_.templates) {
      std::vector<TestTemplate> here = find_templates(*host.files, host.absolute(folder)).templates;
      std::erase_if(here, [](const TestTemplate& each) { return each.commands.empty(); });
      if (here.empty()) {
        throw Error(fmt::format(
            "{} holds no test command; their names start with first_, parallel_driver_ and so on",
            folder));
      }
      std::ranges::move(here, std::back_inserter(found));
    }
    return merge_templates(std::move(found));
  }

  [[nodiscard]] std::string output_folder(const Tree& host) const {
    if (!options_.output.empty()) return options_.output;
    if (!options_.configured_output.empty()) return options_.configured_output;
    return own_name(host, "assertcat-run");
  }

  // Among templates, only a helper's name keeps a folder from being taken for one next time.
  [[nodiscard]] std::string own_name(const Tree& host, const std::string& name) const {
    const bool is_among_templates =
        std::ranges::any_of(options_.templates, [&](const auto& folder) {
          return is_within(host.working_directory, std::filesystem::canonical(folder).string());
        });
    return is_among_templates ? "helper_" + name : name;
  }

  RunOptions options_;
};

}  // namespace

std::unique_ptr<Command> make_run_command() { return std::make_unique<RunCommand>(); }

}  // namespace assertcat::cli
