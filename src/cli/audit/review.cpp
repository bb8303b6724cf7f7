#include "cli/audit/review.h"

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>

#include "audit/new_findings.h"
#include "audit/rules/rules.h"
#include "cli/arguments/arguments.h"
#include "project/checkout/checkout.h"
#include "support/error.h"
#include "support/text.h"
#include "trees/git/renames.h"
#include "trees/git/snapshot.h"
#include "trees/path.h"
#include "trees/read_monitor.h"

namespace assertcat::cli {
namespace {

using Uncommitted = git::Snapshot::Uncommitted;

void check(const AuditOptions& options, const CommonOptions& common) {
  const std::string_view option = options.staged ? "--staged" : "--since";
  if (!options.input.images.empty() || !options.input.root.empty()) {
    throw Error(fmt::format("{} compares a Git checkout; for an image, give --baseline", option));
  }
  if (llvm::is_contained(common.given_settings, "baseline")) {
    throw Error(fmt::format("{} takes its baseline from Git, so leave out --baseline", option));
  }
}

bool is_copied(const Checkout& checkout, const Site& site) {
  const std::string path = checkout.origin_of(site.location);
  return llvm::any_of(checkout.containers, [&](const Container& container) {
    return container.plan->history.copied.contains(path);
  });
}

// A property is lost too if the images had it and no longer do, though its source is still there.
// `now` is null if the folder has ceased to be a checkout.
std::set<std::string> unshipped_messages(const Checkout& before, const Checkout* now) {
  std::set<std::string> gone;
  for (const Container& container : before.containers) {
    for (const Site& site : container.project.catalog.sites) gone.insert(site.message);
  }
  if (now == nullptr || (now->containers.empty() && now->faults.empty())) {
    // With the last image go those that were compiled into it, or lay outside its catalog.
    for (const Site& site : before.sources.catalog.sites) {
      if (is_copied(before, site)) gone.insert(site.message);
    }
    return gone;
  }
  for (const Container& container : now->containers) {
    for (const Site& site : container.project.catalog.sites) gone.erase(site.message);
    // Other rules report these.
    for (const Site& site : container.project.outside.sites) gone.erase(site.message);
    // A step that was not followed may have put what was copied anywhere.
    const auto& history = container.plan->history;
    if (history.unfollowed.empty() || gone.empty()) continue;
    for (const Site& site : now->sources.catalog.sites) {
      if (history.copied.contains(now->origin_of(site.location))) gone.erase(site.message);
    }
  }
  return gone;
}

// With core.filemode off, `chmod` changes nothing that is committed.
void mend_modes_in_git(audit::Findings& findings, const Tree& tree) {
  for (audit::Finding& finding : findings) {
    if (finding.rule != &audit::kNotExecutable) continue;
    // Otherwise it is a Dockerfile's doing.
    const ErrorOr<Resolved> file = resolve(*tree.files, tree.absolute(finding.place.real_path));
    if (finding.place.location.line > 0 || !file || (file->status.permissions & 0111) != 0)
      continue;
    finding.help = "Give it the permission in Git, which ignores the disk's here (core.filemode):";
    finding.paste = {"git add --chmod=+x " + shell_word(finding.place.real_path)};
  }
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
    now_.tree.files = std::make_shared<git::Snapshot>(repository, Uncommitted::kIndex);
    now_.take_own_settings();
  } else if (!repository.trusts_execute_bits()) {
    now_.tree.files = std::make_shared<git::Snapshot>(repository, Uncommitted::kWorkTree);
  }
  const audit::Rules rules = now_.options.rules();
  analysis_.emplace(std::vector{now_.tree}, now_.options.input, now_.context,
                    now_.options.templates);
  audit::Findings earlier = audit_earlier(before, repository);

  auto [added, older] = audit::sort_by_age(
      {*before.tree.files, before.tree.working_directory, std::move(earlier)},
      {*now_.tree.files, now_.tree.working_directory, analysis_->find_each(rules)});
  audit::merge_those_with_one_culprit(added);
  audit::merge_those_with_one_culprit(older);
  findings_ = std::move(added);
  if (!repository.trusts_execute_bits()) mend_modes_in_git(findings_, now_.tree);
  comparison_.older_findings = older.size();
  leave_out_ignored(repository);
}

git::Entries Review::earlier_files(const git::Repository& repository) const {
  return comparison_.commit.empty() ? git::Entries() : repository.files_of(comparison_.commit);
}

audit::Findings Review::audit_earlier(State& before, const git::Repository& repository) {
  audit::Facts& present = analysis_->facts();
  present.baseline_is_revision = true;
  present.baseline.emplace();
  try {
    before.take_own_settings();
  } catch (const Error& error) {
    notes_.push_back(fmt::format("{} is judged by the present settings, as its own are faulty: {}",
                                 comparison_.revision, error.what()));
  }
  const std::string top = join_path(repository.top(), "");
  for (auto* paths : {&before.options.input.paths, &before.options.templates}) {
    for (std::string& path : *paths) {
      const std::string whole = before.tree.absolute(path);
      if (!means_absent(resolve(*before.tree.files, whole).getError())) continue;
      path.clear();
      const ErrorOr<Resolved> real = resolve(*now_.tree.files, whole);
      if (!real || !real->path.starts_with(top)) continue;
      const std::optional<std::string> name = git::earlier_name(
          real->path.substr(top.size()), earlier_files(repository), repository.index().entries);
      if (name) path = top + *name;
    }
    std::erase(*paths, "");
  }
  if (before.options.input.paths.empty()) return {};
  Analysis earlier({before.tree}, before.options.input, before.context, before.options.templates);
  present.baseline = baseline_of(earlier.facts().projects.front(), present.projects.front());
  if (const Checkout* checkout = earlier.checkout()) {
    const std::set<std::string> gone = unshipped_messages(*checkout, analysis_->checkout());
    for (const Site& site : present.projects.front().catalog.sites) {
      if (gone.contains(site.message)) present.unshipped.insert(site.message);
    }
  }
  return earlier.find_each(before.options.rules());
}

// Git has no earlier state of these, such as compiled programs.
void Review::leave_out_ignored(const git::Repository& repository) {
  const std::string top = join_path(repository.top(), "");
  std::set<std::string, std::less<>> ignored;
  for (const std::string& path : repository.ignored()) ignored.insert(top + path);
  std::optional<git::Entries> tracked;
  std::erase_if(findings_, [&](const audit::Finding& finding) {
    const std::string path = now_.tree.absolute(finding.place.real_path);
    if (finding.rule->topic != audit::Topic::kBaseline || !is_within_any(path, ignored)) {
      return false;
    }
    // A folder counts as ignored once its sources are deleted, if a cache is left in it.
    if (!tracked) tracked = earlier_files(repository);
    return !tracked->contains(path.substr(top.size()));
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
