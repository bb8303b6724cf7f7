#include <algorithm>

#include "cli/report/report_printing.h"
#include "walk/excludes.h"

namespace assertcat::cli {
namespace {

class ReportCommand : public Command {
 public:
  Usage usage() override {
    return {.name = "report",
            .summary = "Give a verdict for every property, the never-reached included",
            .examples =
                "  assertcat report sdk.jsonl --manifest antithesis-manifest\n"
                "  assertcat report shard-1/ shard-2/ --format html > report.html\n"
                "  zcat sdk.jsonl.gz | assertcat report - --format junit",
            .formats = report_formats(),
            .options =
                {
                    {.names = "LOG",
                     .help = "An SDK log, a folder of logs, a run folder, or - for standard input",
                     .target = &logs_,
                     .required = true},
                    {"--manifest", "PATH",
                     "Also judge every assertion in this manifest (repeatable)", &manifests_},
                },
            .unused = {"--verbose"}};
  }

  ExitCode run(Context& context) override {
    const Excludes excludes(context.options.excludes);
    report::Sources sources =
        report::find_sources(logs_, [&](std::string_view path) { return excludes.match(path); });
    for (const std::string& manifest : manifests_) {
      std::vector<Declaration> declarations = read_manifest(manifest);
      if (declarations.empty()) {
        context.warn(manifest +
                     " declares nothing, so it makes no assertion fail as never reached");
      }
      std::ranges::move(declarations, std::back_inserter(sources.declarations));
    }
    sources.waivers = context.options.waivers;
    report_ = report::make_report(std::move(sources), context.workers);
    return print_report(context, report_);
  }

 private:
  std::vector<std::string> logs_;
  std::vector<std::string> manifests_;
  report::Report report_;  // a member, so that no time goes to freeing it
};

}  // namespace

std::unique_ptr<Command> make_report_command() { return std::make_unique<ReportCommand>(); }

}  // namespace assertcat::cli
