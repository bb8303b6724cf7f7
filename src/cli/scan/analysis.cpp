#include "cli/scan/analysis.h"

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/Support/Path.h>

#include "audit/checkout/audit_checkout.h"
#include "audit/checkout/places.h"
#include "audit/queries.h"
#include "audit/rules/rules.h"
#include "output/scan/findings_text.h"
#include "project/analyze.h"
#include "support/error.h"
#include "support/text.h"
#include "trees/path.h"
#include "trees/read_monitor.h"

namespace assertcat::cli {
namespace {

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

Scope scope_in(const Tree& tree, Extent extent, std::span<const std::string> template_folders) {
  Scope scope{.files = tree.files.get(),
              .is_whole_system = tree.is_whole_system,
              .config = tree.config,
              .working_directory = tree.working_directory,
              .extent = extent,
              .names_templates = !template_folders.empty()};
  if (tree.config) scope.search_path = search_path_in(tree.config->environment);
  for (const std::string& folder : template_folders) {
    // Of several images, not all have templates.
    std::string path = tidy(tree, tree.absolute(folder));
    if (tree.image.empty() || may_exist(tree, path)) {
      scope.template_folders.push_back(std::move(path));
    }
  }
  return scope;
}

}  // namespace

Analysis::Analysis(const Input& input, Extent extent, const Context& context,
                   std::span<const std::string> template_folders)
    : context_(context), trees_(input.open(context)) {
  for (const Tree& tree : trees_) {
    facts_.projects.push_back(
        analyze(scope_of(input, tree, extent, template_folders), context.workers));
  }
}

Analysis::Analysis(const Tree& tree, const Input& input, Extent extent, const Context& context)
    : context_(context) {
  facts_.projects.push_back(analyze(scope_of(input, tree, extent, {}), context.workers));
}

Analysis::Analysis(std::vector<Tree> trees, const Input& input, const Context& context,
                   std::span<const std::string> template_folders, ShippedMessages messages)
    : context_(context), trees_(std::move(trees)) {
  for (const Tree& tree : trees_) {
    Scope scope = scope_of(input, tree, Extent::kEverything, template_folders);
    if (scope.is_plain_folder) {
      checkout_ =
          analyze_checkout(scope, IfNothingFound::kScanTheFolder, context.workers, messages);
    } else if (!tree.is_whole_system && template_folders.empty() && tree.working_directory != "/" &&
               !may_exist(tree, parent_of(kDefaultCatalog))) {
      Scope here = scope;
      here.catalog = tree.working_directory;
      here.is_plain_folder = true;
      checkout_ =
          analyze_checkout(std::move(here), IfNothingFound::kGiveNull, context.workers, messages);
    }
    facts_.projects.push_back(checkout_ ? checkout_->sources
                                        : analyze(std::move(scope), context.workers));
  }
}

Scope Analysis::scope_of(const Input& input, const Tree& tree, Extent extent,
                         std::span<const std::string> template_folders) const {
  Scope scope = scope_in(tree, extent, template_folders);
  scope.catalog = tidy(tree, tree.absolute(input.paths.empty() ? kDefaultCatalog : input.paths[0]));
  if (input.paths.size() > 1) {
    scope.catalog = common_folder(tree, input.paths);
    for (const std::string& path : input.paths) {
      scope.parts.insert(resolve(*tree.files, tree.absolute(path))->path);
    }
  }
  scope.is_plain_folder = !tree.is_whole_system && !input.paths.empty();
  scope.scan = input.scan_options(tree, context_);
  return scope;
}

const Checkout* Analysis::checkout() const {
  return checkout_ && (checkout_->describes_images() || checkout_->found_templates ||
                       checkout_->ignored_files > 0)
             ? checkout_.get()
             : nullptr;
}

Analysis::Analysis(std::span<const std::string> template_folders, const Context& context)
    : context_(context), trees_(Input().open(context)) {
  Scope scope = scope_in(trees_.front(), Extent::kLinksAndTemplates, template_folders);
  scope.search_path = search_path_in(context.environment);
  scope.scan = Input().scan_options(trees_.front(), context);
  facts_.projects.push_back(analyze(std::move(scope), context.workers));
}

audit::Findings Analysis::apply(const audit::Rules& rules) const {
  audit::Findings findings = find_each(rules);
  audit::merge_those_with_one_culprit(findings);
  return findings;
}

audit::Findings Analysis::find_each(const audit::Rules& rules) const {
  audit::Findings findings =
      checkout_ && checkout_->describes_images()
          ? audit::audit_checkout(rules, *checkout_, facts_, context_.workers)
          : audit::apply_rules(rules, facts_, context_.workers);
  context_.progress.clear();
  return findings;
}

void Analysis::print_notes() const {
  if (checkout_ && checkout() == nullptr && !checkout_->left_alone.empty()) {
    context_.note(
        fmt::format("no image was judged: no Dockerfile or compose file, such as {}, shows that it "
                    "is for Antithesis; name one to have it judged",
                    audit::shown_path(*checkout_, *checkout_->left_alone.begin())));
  }
  for (const Project& project : facts_.projects) {
    const std::string image =
        project.scope.scan.image.empty() ? "" : project.scope.scan.image + ": ";
    for (const std::string& note : project.catalog.notes) context_.note(image + note);
    if (const auto& places = project.unreadable_outside; !places.empty()) {
      context_.note(fmt::format("{}could not look into {} outside the catalog, such as {}: {}",
                                image, counted(places.size(), "place"),
                                places.front().location.file, places.front().detail));
    }
  }
}

void Analysis::note_inactive_sites() const {
  std::vector<const Observation*> inactive;
  for (const Project& project : facts_.projects) {
    llvm::append_range(inactive, audit::observations_of(project, Observation::Type::kInactiveSite));
  }
  if (inactive.empty()) return;
  context_.note(fmt::format("{} in branches not taken{}",
                            counted(inactive.size(), "site is", "sites are"),
                            context_.options.verbose ? ":" : "; -v names them"));
  if (!context_.options.verbose) return;
  for (const Observation* seen : inactive) {
    context_.note(fmt::format("{}: {}", to_string(seen->location), seen->detail));
  }
}

Catalog Analysis::take_catalog() {
  Catalog catalog;
  for (Project& project : facts_.projects) catalog.append(std::move(project.catalog));
  return catalog;
}

std::string common_folder(const Tree& tree, std::span<const std::string> paths) {
  std::string folder;
  for (const std::string& path : paths) {
    const ErrorOr<Resolved> real = resolve(*tree.files, tree.absolute(path));
    if (!real) throw Error(fmt::format("cannot open {}: {}", path, real.getError().message()));
    if (folder.empty()) {
      folder = real->status.type == FileType::kDirectory ? real->path : parent_of(real->path);
    }
    while (!is_within(real->path, folder)) folder.resize(parent_of(folder).size());
  }
  return folder;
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

std::string render_findings(const Context& context, const Terminal& terminal,
                            audit::Findings findings) {
  if (context.options.quiet) {
    std::erase_if(findings, [&](const audit::Finding& finding) {
      return !audit::any_fails({finding}, context.options.strict);
    });
  }
  std::string text;
  llvm::raw_string_ostream buffer(text);
  assertcat::print_findings({buffer, terminal.color}, findings,
                            context.options.verbose ? Fold::kNothing : Fold::kRepeats);
  return text;
}

void print_findings(const Context& context, audit::Findings findings) {
  context.err.stream << render_findings(context, context.err, std::move(findings));
}

}  // namespace assertcat::cli
