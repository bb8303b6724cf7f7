#include "cli/examination.h"

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/Support/Path.h>

#include "audit/queries.h"
#include "audit/rules/rules.h"
#include "fs/path.h"
#include "render/findings_text.h"
#include "support/text.h"

namespace assertcat::cli {
namespace {

using audit::Purpose;

std::optional<std::string> search_path_in(const auto& environment) {
  const auto path = environment.find("PATH");
  return path == environment.end() ? std::nullopt : std::optional(path->second);
}

bool may_exist(const Tree& tree, std::string_view path) {
  return !means_absent(resolve(*tree.files, path).getError());
}

// Without "." and "..", so that findings name it plainly, unless a link gives ".." another meaning.
std::string tidy(const Tree& tree, const std::string& path) {
  llvm::SmallString<256> plain(path);
  llvm::sys::path::remove_dots(plain, /*remove_dot_dot=*/true);
  const ErrorOr<Resolved> before = resolve(*tree.files, path);
  const ErrorOr<Resolved> after = resolve(*tree.files, plain.str());
  return before && after && before->path == after->path ? std::string(plain) : path;
}

}  // namespace

Examination::Examination(const Input& input, Purpose purpose, const Context& context,
                         std::span<const std::string> template_folders)
    : context_(context), trees_(input.open(context)), facts_{.purpose = purpose} {
  for (const Tree& tree : trees_) {
    audit::Subject& subject = subjects_.emplace_back(
        audit::Subject{.files = &monitors_.emplace_back(*tree.files),
                       .is_whole_system = tree.is_whole_system,
                       .config = tree.config,
                       .working_directory = tree.working_directory,
                       .catalog = tidy(tree, input.catalog_in(tree)),
                       .is_plain_folder = !tree.is_whole_system && !input.catalog.empty(),
                       .names_templates = !template_folders.empty(),
                       .scan = input.scan_options(tree, context)});
    if (tree.config) subject.search_path = search_path_in(tree.config->environment);
    if (purpose == Purpose::kRun) subject.search_path = search_path_in(context.environment);

    for (const std::string& folder : template_folders) {
      // Of several images, not all have templates.
      std::string path = tidy(tree, tree.absolute(folder));
      if (trees_.size() == 1 || may_exist(tree, path))
        subject.template_folders.push_back(std::move(path));
    }
    if (purpose == Purpose::kAudit && template_folders.empty() && !subject.is_plain_folder &&
        may_exist(tree, kDefaultTemplates)) {
      subject.template_folders.emplace_back(kDefaultTemplates);
    }
    facts_.surveys.push_back(audit::survey(subject, purpose, context.workers));
    subject.files->check();
  }
}

audit::Findings Examination::apply(const audit::Rules& rules) const {
  audit::Findings findings = audit::apply_rules(rules, facts_, subjects_, context_.workers);
  for (const ReadMonitor& monitor : monitors_) monitor.check();
  context_.progress.clear();
  return findings;
}

void Examination::print_notes() const {
  std::vector<const Observation*> inactive;
  for (const audit::Survey& survey : facts_.surveys) {
    const std::string image = survey.image.empty() ? "" : survey.image + ": ";
    for (const std::string& note : survey.catalog.notes) context_.note(image + note);
    if (const auto& places = survey.unreadable_outside; !places.empty()) {
      context_.note(fmt::format("{}could not look into {} outside the catalog, such as {}: {}",
                                image, counted(places.size(), "place"),
                                places.front().location.file, places.front().detail));
    }
    llvm::append_range(inactive, observations_of(survey, Observation::Type::kInactiveSite));
  }
  // An audit has a finding for each.
  if (inactive.empty() || facts_.purpose == Purpose::kAudit) return;
  context_.note(fmt::format("{} in branches not taken{}",
                            counted(inactive.size(), "site is", "sites are"),
                            context_.options.verbose ? ":" : "; -v names them"));
  if (!context_.options.verbose) return;
  for (const Observation* seen : inactive) {
    context_.note(fmt::format("{}: {}", to_string(seen->location), seen->detail));
  }
}

Catalog Examination::take_catalog() {
  Catalog catalog;
  for (audit::Survey& survey : facts_.surveys) catalog.append(std::move(survey.catalog));
  return catalog;
}

audit::Rules gap_rules() {
  return {&audit::kBrokenEntry, &audit::kUnreadableSource, &audit::kSyntaxError,
          &audit::kSdkCompiledOut};
}

void lower_to_warnings(audit::Findings& findings) {
  for (audit::Finding& finding : findings) {
    if (finding.severity == audit::Severity::kError) finding.severity = audit::Severity::kWarning;
  }
}

void print_findings(const Context& context, const Terminal& terminal, audit::Findings findings) {
  if (context.options.quiet) {
    std::erase_if(findings, [](const audit::Finding& finding) {
      return finding.severity != audit::Severity::kError;
    });
  }
  // Standard error is not buffered.
  std::string text;
  llvm::raw_string_ostream buffer(text);
  assertcat::print_findings({buffer, terminal.color}, findings,
                            context.options.verbose ? Fold::kNothing : Fold::kRepeats);
  terminal.stream << text;
}

}  // namespace assertcat::cli
