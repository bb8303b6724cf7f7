#include "cli/review.h"

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>

#include "audit/new_findings.h"
#include "cli/arguments.h"
#include "support/error.h"
#include "support/text.h"
#include "trees/git/snapshot.h"
#include "trees/path.h"
#include "trees/read_monitor.h"

namespace assertcat::cli {
namespace {

void check(const AuditOptions& options, const CommonOptions& common) {
  const std::string_view option = options.staged ? "--staged" : "--since";
  if (!options.input.images.empty() || !options.input.root.empty()) {
    throw Error(fmt::format("{} compares a Git checkout; for an image, give --baseline", option));
  }
  if (llvm::is_contained(common.given_settings, "baseline")) {
    throw Error(fmt::format("{} takes its baseline from Git, so leave out --baseline", option));
  }
}

void drop_absent(const Tree& tree, std::vector<std::string>& paths) {
  std::erase_if(paths, [&](const std::string& path) {
    return means_absent(resolve(*tree.files, tree.absolute(path)).getError());
  });
}

// Each location is as `now` would give it. The two differ in their folders if a path is new.
std::vector<Declaration> baseline_of(const Project& before, const Project& now) {
  std::vector<Declaration> baseline = declarations_of(before.catalog.sites);
  if (before.walk.catalog == now.walk.catalog) return baseline;
  const bool is_one_file =
      before.walk.entries.size() == 1 && before.walk.entries[0].target == before.walk.catalog;
  const std::string folder = join_path(now.walk.catalog, "");
  for (Declaration& each : baseline) {
    std::string& file = each.location.file;
    file = is_one_file ? before.walk.catalog : join_path(before.walk.catalog, file);
    if (file.starts_with(folder)) file.erase(0, folder.size());
  }
  return baseline;
}

}  // namespace

Review::State::State(AuditOptions given, const Context& outer)
    : options(std::move(given)),
      common(outer.options),
      context{outer.out, outer.err, outer.environment, common, outer.progress, outer.workers} {
  check(options, common);
  // Otherwise what is audited would depend on the state.
  if (options.input.paths.empty()) options.input.paths = {"."};
  tree = std::move(options.input.open(context).front());
}

void Review::State::take_own_settings() {
  AuditOptions own = options;
  CommonOptions own_common = common;
  configure_again(own.usage(), tree, own_common);
  (void)own.rules();
  options = std::move(own);
  common = std::move(own_common);
}

Review::Review(const AuditOptions& options, const Context& context) : now_(options, context) {
  const git::Repository repository(common_folder(now_.tree, now_.options.input.paths),
                                   context.environment);
  comparison_.revision = options.since.empty() ? "HEAD" : options.since;
  comparison_.commit = comparison_.revision == "HEAD" ? repository.commit_named("HEAD").value_or("")
                                                      : repository.merge_base(options.since);
  State before(options, context);
  auto snapshot = std::make_shared<git::Snapshot>(repository, comparison_.commit);
  for (const std::string& folder : snapshot->unread_submodules()) {
    notes_.push_back(fmt::format(
        "the submodule {} lacks its earlier commit, so all in it is new; `git fetch` there gets it",
        folder));
  }
  before.tree.files = std::move(snapshot);
  if (options.staged) {
    now_.tree.files = std::make_shared<git::Snapshot>(repository);
    now_.take_own_settings();
  }
  const audit::Rules rules = now_.options.rules();
  analysis_.emplace(std::vector{now_.tree}, now_.options.input, now_.context,
                    now_.options.templates);
  audit::Findings earlier = audit_earlier(before);

  auto [added, older] = audit::sort_by_age(
      {*before.tree.files, before.tree.working_directory, std::move(earlier)},
      {*now_.tree.files, now_.tree.working_directory, analysis_->find_each(rules)});
  audit::merge_those_with_one_culprit(added);
  audit::merge_those_with_one_culprit(older);
  findings_ = std::move(added);
  comparison_.older_findings = older.size();

  std::set<std::string, std::less<>> ignored;
  for (const std::string& path : repository.ignored())
    ignored.insert(join_path(repository.top(), path));
  leave_out_ignored(ignored);
}

audit::Findings Review::audit_earlier(State& before) {
  audit::Facts& present = analysis_->facts();
  present.baseline_is_revision = true;
  present.baseline.emplace();
  try {
    before.take_own_settings();
  } catch (const Error& error) {
    notes_.push_back(fmt::format("{} is judged by the present settings, as its own are faulty: {}",
                                 comparison_.revision, error.what()));
  }
  drop_absent(before.tree, before.options.input.paths);
  drop_absent(before.tree, before.options.templates);
  if (before.options.input.paths.empty()) return {};
  Analysis earlier({before.tree}, before.options.input, before.context, before.options.templates);
  present.baseline = baseline_of(earlier.facts().projects.front(), present.projects.front());
  return earlier.find_each(before.options.rules());
}

// Git has no earlier state of these, such as compiled programs.
void Review::leave_out_ignored(const std::set<std::string, std::less<>>& ignored) {
  std::erase_if(findings_, [&](const audit::Finding& finding) {
    return finding.rule->topic == audit::Topic::kBaseline &&
           is_within_any(now_.tree.absolute(finding.place.real_path), ignored);
  });
  const Project& project = analysis_->facts().projects.front();
  const size_t count = llvm::count_if(project.catalog.sites, [&](const Site& site) {
    return is_within_any(join_path(project.walk.catalog, site.location.file), ignored);
  });
  if (count == 0) return;
  notes_.push_back(fmt::format(
      "{} in files that Git ignores, and could not be compared; --baseline can compare them",
      counted(count, "assertion is", "assertions are")));
}

}  // namespace assertcat::cli
