#include "cli/command.h"
#include "output/scan/rule_output.h"

namespace assertcat::cli {
namespace {

class ExplainCommand : public Command {
 public:
  Usage usage() override {
    return {.name = "explain",
            .summary = "Describe a rule of the audit, or list them all",
            .examples =
                "  assertcat explain\n"
                "  assertcat explain uncataloged-file",
            .formats = {"text", "json", "markdown"},
            .options = {{"RULE", "", "The rules to describe", &ids_}},
            .unused = {"--exclude", "--jobs", "--quiet", "--verbose"}};
  }

  ExitCode run(Context& context) override {
    const audit::Rules named = audit::rules_named(ids_);
    const std::string& format = context.options.format;
    if (format == "json") {
      const auto all = audit::all_rules();
      print_rules_json(context.out.stream,
                       named.empty() ? audit::Rules(all.begin(), all.end()) : named);
    } else if (named.empty() && format == "markdown") {
      print_rules_page(context.out.stream);
    } else if (named.empty()) {
      print_rule_table(context.out);
    } else {
      for (const audit::Rule* rule : named) {
        if (rule != named.front()) context.out.stream << '\n';
        if (format == "markdown") {
          context.out.stream << rule_as_markdown(*rule);
        } else {
          print_rule(context.out, *rule);
        }
      }
    }
    return ExitCode::kDone;
  }

 private:
  std::vector<std::string> ids_;
};

}  // namespace

std::unique_ptr<Command> make_explain_command() { return std::make_unique<ExplainCommand>(); }

}  // namespace assertcat::cli
