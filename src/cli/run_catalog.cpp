#include "cli/run_catalog.h"

#include <algorithm>
#include <filesystem>
#include <set>

#include <llvm/ADT/STLExtras.h>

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

  std::optional<Catalog> finish() {
    if (fails_ && !options_.checks.keep_going) return std::nullopt;
    catalog_.normalize();
    return std::move(catalog_);
  }

 private:
  [[nodiscard]] Analysis analysis_of(const std::string& path) const {
    Input input = options_.input;
    input.catalog = path;
    return {input, Extent::kLinksAndTemplates, context_};
  }

  void take(Analysis& analysis, audit::Findings findings) {
    fails_ |= any_fails(findings, options_.checks.strict);
    print_findings(context_, context_.err, std::move(findings));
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
  if (options.template_names.empty()) return options.templates;
  std::set<std::string> folders;
  for (const TestTemplate& chosen : options.settings.templates) {
    for (const TestCommand& command : chosen.commands) {
      folders.insert(std::filesystem::path(command.path).parent_path());
    }
  }
  return {folders.begin(), folders.end()};
}

}  // namespace

std::optional<Catalog> catalog_for_run(const RunOptions& options, const Context& context) {
  Gatherer gatherer(options, context);
  for (const std::string& path : template_folders(options)) gatherer.add_template(path);
  for (const std::string& path : options.catalogs) gatherer.add_catalog(path);
  return gatherer.finish();
}

bool sends_setup_complete(const Catalog& catalog) {
  return std::ranges::count(catalog.observations, Observation::Type::kSetupComplete,
                            &Observation::type) > 0;
}

}  // namespace assertcat::cli
