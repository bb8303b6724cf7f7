#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include "cli/analysis.h"
#include "cli/version.h"
#include "output/scan/checkout_output.h"
#include "output/scan/findings_data.h"
#include "output/scan/findings_text.h"
#include "scan/not_read.h"
#include "support/text.h"

namespace assertcat::cli {
namespace {

// What was looked at, so that "no findings" cannot come from looking in the wrong place unnoticed.
std::string describe_scope(const audit::Facts& facts) {
  size_t cataloged = 0;
  size_t commands = 0;
  size_t folders = 0;
  for (const Project& project : facts.projects) {
    cataloged += project.catalog.sites.size() + project.catalog.unresolved.size();
    commands += project.commands.size();
    folders += project.templates.templates.size();
  }
  std::string text = fmt::format("Checked {} in the catalog", counted(cataloged, "assertion"));
  size_t outside = 0;
  for (const Project& project : facts.projects) {
    outside += project.outside.sites.size() + project.outside.unresolved.size();
  }
  if (outside > 0) text += fmt::format(", {} outside it", outside);
  if (folders > 0 || !facts.projects.front().scope.is_plain_folder) {
    text += fmt::format("{} and {}", outside > 0 ? "," : "", counted(commands, "test command"));
  }
  size_t files = 0;
  size_t places = 0;
  for (const Project& project : facts.projects) {
    files += count_files_not_read(project.catalog) + count_files_not_read(project.outside);
    places += project.unreadable_outside.size();
  }
  std::vector<std::string> not_read;
  if (files > 0) not_read.push_back(counted(files, "file"));
  if (places > 0) not_read.push_back(counted(places, "place") + " outside the catalog");
  if (!not_read.empty()) text += fmt::format(" ({} not read)", llvm::join(not_read, " and "));
  return text;
}

class AuditCommand : public Command {
 public:
  Usage usage() override {
    Usage usage{
        .name = "audit",
        .summary = "Find what is wrong with the catalog, its assertions and the test templates",
        .examples =
            "  assertcat audit .                       in a checkout, before anything is built\n"
            "  assertcat audit --image app.tar\n"
            "  assertcat audit --root /                as a Dockerfile's last step\n"
            "  assertcat audit src/ --templates tests/antithesis/\n"
            "  assertcat audit . --baseline manifest/ --format github",
        .formats = {"text", "json", "sarif", "github"}};
    input_.add_tree_options(usage);
    usage.options.insert(
        usage.options.end(),
        {
            {"--templates",
             "DIR",
             "A test template, or a folder of them (repeatable)",
             &templates_,
             {},
             false,
             "templates"},
            {"--baseline",
             "MANIFEST",
             "Report how the properties differ from this manifest's",
             &baseline_,
             {},
             false,
             "baseline"},
            {"--select", "RULE,...", "Apply only these rules; `assertcat explain` lists them",
             &selected_},
            {"--ignore", "RULE,...", "Do not apply these rules", &ignored_},
            {.target = &selected_by_file_, .setting = "select"},
            {.target = &ignored_by_file_, .setting = "ignore"},
            {"--strict", "", "Exit 1 for warnings too", &strict_, {}, false, "strict"},
        });
    input_.add_scan_options(usage);
    input_.reads_programs = true;
    return usage;
  }

  ExitCode run(Context& context) override {
    const audit::Rules rules = chosen_rules();
    std::optional<std::vector<Declaration>> baseline;
    if (!baseline_.empty()) baseline = read_manifest(baseline_);
    Analysis& analysis = analysis_.emplace(Analysis::OrCheckout{}, input_, context, templates_);
    analysis.facts().baseline = std::move(baseline);
    const audit::Findings findings = analysis.apply(rules);
    analysis.print_notes();

    const std::string& format = context.options.format;
    const Checkout* checkout = analysis.checkout();
    if (format == "json" && checkout != nullptr) {
      print_checkout_json(context.out.stream, findings, *checkout);
    } else if (format == "json") {
      print_findings_json(context.out.stream, findings);
    } else if (format == "sarif") {
      print_findings_sarif(context.out.stream, findings, version());
    } else {
      if (format == "github") {
        print_findings_github(context.out.stream, findings);
      } else {
        print_findings(context, context.out, findings);
      }
      const Fold fold = context.options.verbose ? Fold::kNothing : Fold::kRepeats;
      context.out.stream << (checkout != nullptr ? describe_checkout(*checkout, fold)
                                                 : describe_scope(analysis.facts()))
                         << ": " << context.out.paint(Paint::kBold, summarize(findings)) << '\n';
    }
    return any_fails(findings, strict_) ? ExitCode::kInputAtFault : ExitCode::kDone;
  }

 private:
  // A rule that the command line selects is applied even if the file ignores it.
  [[nodiscard]] audit::Rules chosen_rules() const {
    const audit::Rules selected =
        audit::rules_named(selected_.empty() ? selected_by_file_ : selected_);
    const bool file_decides = selected_.empty() && ignored_.empty();
    const audit::Rules ignored = audit::rules_named(file_decides ? ignored_by_file_ : ignored_);
    audit::Rules rules;
    for (const audit::Rule* rule : audit::all_rules()) {
      if ((selected.empty() || llvm::is_contained(selected, rule)) &&
          !llvm::is_contained(ignored, rule)) {
        rules.push_back(rule);
      }
    }
    return rules;
  }

  Input input_;
  std::optional<Analysis> analysis_;  // kept, as freeing it takes 7% of the audit of a checkout
  std::vector<std::string> templates_;
  std::string baseline_;
  std::vector<std::string> selected_, ignored_, selected_by_file_, ignored_by_file_;
  bool strict_ = false;
};

}  // namespace

std::unique_ptr<Command> make_audit_command() { return std::make_unique<AuditCommand>(); }

}  // namespace assertcat::cli
