#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include "cli/audit/review.h"
#include "cli/scan/analysis.h"
#include "cli/version.h"
#include "output/scan/checkout_output.h"
#include "output/scan/findings_data.h"
#include "output/scan/findings_markdown.h"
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

// What follows the counts of the findings.
std::string describe(const Comparison& comparison) {
  constexpr size_t kShortId = 9;
  const std::string commit = comparison.commit.substr(0, kShortId);
  if (commit.empty()) return " in the first commit";
  std::string text = " since " + comparison.revision;
  if (!comparison.commit.starts_with(comparison.revision)) text += fmt::format(" ({})", commit);
  if (comparison.older_findings == 0) return text;
  return fmt::format("{}; {} left out", text, counted(comparison.older_findings, "older finding"));
}

void print_json(llvm::raw_ostream& out, const Analysis& analysis, const audit::Findings& findings,
                const Comparison* comparison) {
  JsonWriter json(out);
  json.object([&] {
    write_findings(json, findings);
    if (const Checkout* checkout = analysis.checkout()) write_checkout(json, *checkout);
    if (comparison == nullptr) return;
    json.attributeObject("since", [&] {
      write_text(json, "revision", comparison->revision);
      if (!comparison->commit.empty()) write_text(json, "commit", comparison->commit);
      json.attribute("older_findings", comparison->older_findings);
    });
  });
  out << '\n';
}

void print_text(const Context& context, const audit::Findings& findings) {
  audit::Findings faults;
  audit::Findings changes;
  for (const audit::Finding& finding : findings) {
    (finding.rule->topic == audit::Topic::kBaseline ? changes : faults).push_back(finding);
  }
  context.out.stream << render_findings(context, context.out, std::move(faults));
  context.out.stream << render_findings(context, context.out, std::move(changes));
}

enum class Detail { kScope, kOnlyFindings };

void print(const Context& context, Analysis& analysis, const audit::Findings& findings,
           const Comparison* comparison, Detail detail) {
  llvm::raw_ostream& out = context.out.stream;
  const std::string& format = context.options.format;
  if (detail == Detail::kScope) analysis.print_notes();
  if (format == "json") {
    print_json(out, analysis, findings, comparison);
    return;
  }
  const Fold fold = context.options.verbose ? Fold::kNothing : Fold::kRepeats;
  const Checkout* checkout = analysis.checkout();
  const std::string scope =
      checkout != nullptr ? describe_checkout(*checkout, fold) : describe_scope(analysis.facts());
  if (format == "sarif") {
    print_findings_sarif(out, findings, version(), checkout != nullptr ? scope : "");
    return;
  }
  const size_t last_line = scope.rfind('\n') + 1;
  const std::string ending = comparison != nullptr ? describe(*comparison) : "";
  if (format == "markdown") {
    print_findings_markdown(
        out, findings,
        fmt::format("{}: {}{}", scope.substr(last_line), summarize(findings), ending),
        llvm::StringRef(scope).take_front(last_line).rtrim('\n'));
    return;
  }
  if (format == "github") {
    print_findings_github(out, findings);
  } else {
    print_text(context, findings);
  }
  if (detail == Detail::kOnlyFindings && findings.empty()) return;
  out << scope.substr(detail == Detail::kScope ? 0 : last_line) << ": "
      << context.out.paint(Paint::kBold, summarize(findings)) << printable(ending) << '\n';
}

ExitCode exit_code_for(const audit::Findings& findings, bool strict) {
  return any_fails(findings, strict) ? ExitCode::kInputAtFault : ExitCode::kDone;
}

class AuditCommand : public Command {
 public:
  Usage usage() override { return options_.usage(); }

  ExitCode run(Context& context) override {
    options_.input.recognize_images();
    if (options_.staged || !options_.since.empty()) {
      Review& review = review_.emplace(options_, context);
      const bool is_brief = options_.staged && !context.options.verbose;
      if (!is_brief) llvm::for_each(review.notes(), [&](const auto& note) { context.note(note); });
      print(review.context(), review.analysis(), review.findings(), &review.comparison(),
            is_brief ? Detail::kOnlyFindings : Detail::kScope);
      return exit_code_for(review.findings(), review.context().options.strict);
    }
    const audit::Rules rules = options_.rules();
    std::optional<std::vector<Declaration>> baseline;
    if (!options_.baseline.empty()) baseline = read_manifest(options_.baseline);
    Analysis& analysis =
        analysis_.emplace(options_.input.open(context), options_.input, context, options_.templates,
                          baseline ? ShippedMessages::kNeeded : ShippedMessages::kLeftToImages);
    analysis.facts().baseline = std::move(baseline);
    const audit::Findings findings = analysis.apply(rules);
    print(context, analysis, findings, nullptr, Detail::kScope);
    return exit_code_for(findings, options_.strict);
  }

 private:
  AuditOptions options_;
  // Kept, as freeing them takes 7% of the audit of a checkout.
  std::optional<Analysis> analysis_;
  std::optional<Review> review_;
};

}  // namespace

std::unique_ptr<Command> make_audit_command() { return std::make_unique<AuditCommand>(); }

}  // namespace assertcat::cli
