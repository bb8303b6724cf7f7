#include "cli/run/run_catalog.h"

#include <algorithm>
#include <filesystem>
#include <set>

#include <llvm/ADT/STLExtras.h>

#include "cli/run/template_check.h"
#include "model/sdk.h"
#include "trees/path.h"

namespace assertcat::cli {
namespace {

using MayBeEmpty = ManifestChecks::MayBeEmpty;

// The link rules stop at a second link, but a command behind one still runs.
std::vector<std::string> files_behind_second_links(const Walk& walked, const std::string& folder) {
  std::vector<std::string> paths;
  for (const WalkEntry& entry : walked.entries) {
    if (entry.ignored == Ignored::kSecondSymlink &&
        std::filesystem::is_regular_file(join_path(folder, entry.path))) {
      paths.push_back(entry.path);
    }
  }
  return paths;
}

// The same by whichever link the file was reached.
std::tuple<const audit::Rule*, std::string, int> identity_of(const audit::Finding& finding) {
  const Location& location = finding.place.location;
  return {finding.rule, std::string(file_name_of(location.file)), location.line};
}

class Gatherer {
 public:
  Gatherer(const RunOptions& options, const Context& context)
      : options_(options), context_(context) {}

  // A template need not assert.
  void add_template(const std::string& path) {
    Analysis analysis = analysis_of(path);
    const std::vector<std::string> linked =
        files_behind_second_links(analysis.facts().projects.front().walk, path);
    audit::Findings findings = options_.checks.find_faults(analysis, MayBeEmpty::kYes);
    std::erase_if(findings, [&](const audit::Finding& finding) {
      return llvm::is_contained(linked, finding.place.location.file);
    });
    take(analysis, std::move(findings));
    for (const std::string& file : linked) add_template(join_path(path, file));
  }

  // A service's code may be given for its setup_complete alone.
  void add_catalog(const std::string& path) {
    Analysis analysis = analysis_of(path);
    const bool has_use = sends_setup_complete(analysis.facts().projects.front().catalog);
    take(analysis,
         options_.checks.find_faults(analysis, has_use ? MayBeEmpty::kYes : MayBeEmpty::kNo));
  }

  // Go, Rust and C++ programs declare themselves, so an image needs no catalog.
  void add_image(const Tree& image) {
    std::set<std::tuple<const audit::Rule*, std::string, int>> reported;
    for (const std::string_view folder : {kDefaultCatalog, kDefaultTemplates}) {
      if (!resolve(*image.files, folder, FollowLast::kNo)) continue;
      Input input = options_.input;
      input.paths = {std::string(folder)};
      Analysis analysis(image, input, Extent::kLinksAndTemplates, context_);
      audit::Findings findings = options_.checks.find_faults(analysis, MayBeEmpty::kYes);
      if (folder == kDefaultTemplates) {
        // The catalog often links to the templates, whose own links are under no rule.
        const std::vector<WalkEntry>& entries = analysis.facts().projects.front().walk.entries;
        std::erase_if(findings, [&](const audit::Finding& finding) {
          return reported.contains(identity_of(finding)) ||
                 llvm::any_of(entries, [&](const WalkEntry& entry) {
                   return entry.ignored == Ignored::kSecondSymlink &&
                          entry.path == finding.place.location.file;
                 });
        });
        llvm::append_range(findings, analysis.apply(command_rules()));
      }
      for (const audit::Finding& finding : findings) reported.insert(identity_of(finding));
      drop_other_templates(image, analysis.facts().projects.front());
      take(analysis, std::move(findings));
    }
  }

  std::optional<Catalog> finish() {
    if (fails_ && !options_.checks.keep_going) return std::nullopt;
    catalog_.normalize();
    return std::move(catalog_);
  }

 private:
  [[nodiscard]] Analysis analysis_of(const std::string& path) const {
    Input input = options_.input;
    input.paths = {path};
    return {input, Extent::kLinksAndTemplates, context_};
  }

  // As template_folders() does on the host. An image's catalog may link to its templates.
  void drop_other_templates(const Tree& image, Project& project) const {
    if (options_.template_names.empty() || !resolve(*image.files, kDefaultTemplates)) return;
    std::set<std::string> files;
    for (const TestTemplate& each :
         find_templates(*image.files, std::string(kDefaultTemplates)).templates) {
      const ErrorOr<Resolved> real = resolve(*image.files, each.path);
      if (!real || llvm::is_contained(options_.template_names, each.name)) continue;
      for (const WalkEntry& entry : project.walk.entries) {
        if (is_within(entry.target, real->path)) files.insert(entry.path);
      }
    }
    std::erase_if(project.catalog.sites,
                  [&](const Site& site) { return files.contains(site.location.file); });
  }

  void take(Analysis& analysis, audit::Findings findings) {
    fails_ |= any_fails(findings, options_.checks.strict);
    print_findings(context_, std::move(findings));
    analysis.print_notes();
    analysis.note_inactive_sites();
    catalog_.append(analysis.take_catalog());
  }

  const RunOptions& options_;
  const Context& context_;
  Catalog catalog_;
  bool fails_ = false;
};

// The assertions of a template that --template left out would all fail as never reached.
std::vector<std::string> template_folders(const RunOptions& options) {
  if (options.template_names.empty() || options.templates.empty()) return options.templates;
  std::set<std::string> folders;
  for (const TestTemplate& chosen : options.settings.templates) {
    for (const TestCommand& command : chosen.commands) {
      folders.insert(std::filesystem::path(command.path).parent_path());
    }
  }
  return {folders.begin(), folders.end()};
}

}  // namespace

std::optional<Catalog> catalog_for_run(const RunOptions& options, const Context& context,
                                       std::span<const Tree> images) {
  Gatherer gatherer(options, context);
  for (const Tree& image : images) gatherer.add_image(image);
  for (const std::string& path : template_folders(options)) gatherer.add_template(path);
  for (const std::string& path : options.catalogs) gatherer.add_catalog(path);
  return gatherer.finish();
}

bool sends_setup_complete(const Catalog& catalog) {
  return std::ranges::count(catalog.observations, Observation::Type::kSetupComplete,
                            &Observation::type) > 0;
}

}  // namespace assertcat::cli
