#include "audit/rules/rules.h"
#include "cli/analysis.h"
#include "output/scan/list_output.h"

namespace assertcat::cli {
namespace {

class ListCommand : public Command {
 public:
  Usage usage() override {
    Usage usage{.name = "list",
                .summary = "List every assertion, and the calls whose message cannot be known",
                .examples =
                    "  assertcat list src/\n"
                    "  assertcat list . -p build --format json"};
    input_.add_tree_options(usage);
    input_.add_scan_options(usage);
    return usage;
  }

  ExitCode run(Context& context) override {
    Analysis analysis(input_, Extent::kCatalog, context);
    audit::Rules rules = gap_rules();
    rules.insert(rules.end(), {&audit::kNotRead, &audit::kBadCall});
    audit::Findings findings = analysis.apply(rules);
    lower_to_warnings(findings);
    print_findings(context, context.err, std::move(findings));
    analysis.print_notes();
    analysis.note_inactive_sites();

    const Catalog catalog = analysis.take_catalog();
    if (context.options.format == "json") {
      print_list_json(context.out.stream, catalog);
    } else {
      print_list_table(context.out, catalog);
    }
    return ExitCode::kDone;
  }

 private:
  Input input_;
};

}  // namespace

std::unique_ptr<Command> make_list_command() { return std::make_unique<ListCommand>(); }

}  // namespace assertcat::cli
