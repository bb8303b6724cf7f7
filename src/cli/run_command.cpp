#include <algorithm>
#include <filesystem>

#include <fmt/core.h>

#include "cli/input.h"
#include "cli/report_printing.h"
#include "cli/run_options.h"
#include "cli/template_check.h"
#include "fs/path.h"
#include "report/output.h"
#include "report/wording.h"
#include "run/run.h"
#include "support/atomic_file.h"
#include "support/error.h"
#include "support/text.h"

namespace assertcat::cli {
namespace {

void write_page(const std::string& path, const report::Report& report) {
  std::string page;
  llvm::raw_string_ostream stream(page);
  report::print_html(stream, report);
  write_file_atomically(path, page);
}

class RunCommand : public Command {
 public:
  Usage usage() override {
    return {.name = "run",
            .summary = "Run a test template locally, with faults, and report",
            .examples =
                fmt::format("  assertcat run test/v1/bank --seed 7 --timelines 20 --duration 2\n"
                            "  assertcat run test/v1 --catalog src/ --port db=6379 \\\n"
                            "    --service 'db=redis-server --dir \"$ASSERTCAT_DATA_DIR\"'\n\n{}",
                            report::kNotDeterministic),
            .formats = report_formats(),
            .options = options_.describe()};
  }

  ExitCode run(Context& context) override {
    const Tree host = std::move(Input().open(context).front());
    if (!check_host_templates(context, options_.templates)) {
      context.err.stream << context.err.paint(Paint::kRed, "error")
                         << ": nothing was run, because of the findings above\n";
      return ExitCode::kInputAtFault;
    }
    options_.settings.templates = runnable_templates(host);
    options_.complete_settings(context);
    const std::vector<Declaration> declarations = catalog(host, context);
    const std::string output = output_folder(host);
    const run::RunFolder folder(output);

    run::Interrupts interrupts;
    const run::Settings& settings = options_.settings;
    context.note(fmt::format("seed {}; {} of {} s", settings.seed,
                             counted(settings.timelines, "timeline"), settings.duration));
    context.note(report::kNotDeterministic);
    const std::string breakdown = run_templates(settings, options_.repeat_command(context),
                                                declarations, folder, interrupts, context.progress);
    // Verdicts would only say that nothing was reached.
    if (!breakdown.empty() &&
        !std::filesystem::exists(folder.timeline(settings.first_timeline + 1))) {
      throw Error(breakdown);
    }

    const report::Report report = make_report(report::find_sources({&output, 1}), context.workers);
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

  [[nodiscard]] std::vector<Declaration> catalog(const Tree& host, const Context& context) const {
    const ScanOptions scan_options = Input().scan_options(host, context);
    Catalog all;
    const auto add = [&](const std::string& path) {
      Scan found = scan(*host.files, host.absolute(path), scan_options, context.workers);
      all.append(std::move(found.catalog));
      return std::move(found.walk.entries);
    };
    for (const std::string& folder : options_.templates) {
      // The catalog's link rules stop at a second link, but a command behind one still runs.
      for (const WalkEntry& entry : add(folder)) {
        const std::string path = join_path(folder, entry.path);
        if (entry.ignored == Ignored::kSecondSymlink && std::filesystem::is_regular_file(path)) {
          add(path);
        }
      }
    }
    for (const std::string& folder : options_.catalogs) {
      for (const WalkEntry& entry : add(folder)) {
        if (entry.ignored != Ignored::kSecondSymlink && entry.ignored != Ignored::kDangling)
          continue;
        context.warn(fmt::format("{}: not cataloged: {}", join_path(folder, entry.path),
                                 name_of(*entry.ignored)));
      }
    }
    all.normalize();
    for (const Observation& seen : all.observations) {
      if (seen.type == Observation::Type::kUnreadable ||
          seen.type == Observation::Type::kSyntaxError) {
        context.warn(fmt::format("{}: {}", to_string(seen.location), seen.detail));
      }
    }
    for (const UnresolvedSite& site : all.unresolved) {
      context.warn(fmt::format("{}: not cataloged: {}", to_string(site.location), site.reason));
    }
    return declarations_of(all.sites);
  }

  // Among templates, only a helper's name keeps it from being taken for one next time.
  [[nodiscard]] std::string output_folder(const Tree& host) const {
    if (!options_.output.empty()) return options_.output;
    const bool is_among_templates =
        std::ranges::any_of(options_.templates, [&](const auto& folder) {
          return is_within(host.working_directory, std::filesystem::canonical(folder).string());
        });
    return is_among_templates ? "helper_assertcat-run" : "assertcat-run";
  }

  RunOptions options_;
};

}  // namespace

std::unique_ptr<Command> make_run_command() { return std::make_unique<RunCommand>(); }

}  // namespace assertcat::cli
