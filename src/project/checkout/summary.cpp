#include "project/checkout/summary.h"

#include <algorithm>
#include <map>
#include <set>

#include <llvm/ADT/STLExtras.h>

#include "scan/not_read.h"

namespace assertcat {
namespace {

class Counter {
 public:
  explicit Counter(const Checkout& checkout) : checkout_(checkout) {}

  void add(const Project& project) {
    add(project.catalog, cataloged_);
    add(project.outside, outside_);
    for (const CommandFacts& facts : project.commands) {
      commands_.emplace(origin_of({project.scope.scan.image, facts.command.path}),
                        facts.command.name);
    }
  }

  [[nodiscard]] AssertionCounts counts() const {
    const auto outside =
        llvm::count_if(outside_, [&](auto& key) { return !cataloged_.contains(key); });
    return {cataloged_.size(), static_cast<size_t>(outside), commands_.size()};
  }

  std::set<std::string> not_read;

 private:
  using Key = std::tuple<std::string, int, int, std::string>;

  const std::string& origin_of(const Location& location) {
    const auto [known, is_new] = origins_.try_emplace({location.image, location.file});
    if (is_new) known->second = checkout_.origin_of(location);
    if (known->second.empty()) known->second = location.file;
    return known->second;
  }

  void add(const Catalog& catalog, std::set<Key>& keys) {
    for (const Site& site : catalog.sites) {
      keys.emplace(origin_of(site.location), site.location.line, site.location.column,
                   site.message);
    }
    for (const UnresolvedSite& site : catalog.unresolved) {
      keys.emplace(origin_of(site.location), site.location.line, site.location.column, "");
    }
    for (const Observation& seen : catalog.observations) {
      if (leaves_file_unread(seen)) not_read.insert(origin_of(seen.location));
    }
  }

  const Checkout& checkout_;
  std::map<Location, std::string> origins_;
  std::set<Key> cataloged_, outside_;
  std::set<std::pair<std::string, std::string>> commands_;
};

std::vector<dockerfile::Unfollowed> unfollowed_in(const dockerfile::Plan& plan) {
  std::vector<dockerfile::Unfollowed> steps = plan.history.unfollowed;
  if (!plan.knows_base)
    steps.insert(steps.begin(), {plan.base_step, "its base image is not known"});
  return steps;
}

CheckoutSummary::ComposeFile summarize(const ContainerGroup& plain, const Checkout& checkout) {
  CheckoutSummary::ComposeFile file{&plain};
  for (const ContainerGroup& other : checkout.groups) {
    if (other.assumes_profiles() && other.compose_file->path == plain.compose_file->path &&
        !other.services.empty())
      file.group = &other;
  }
  for (const compose::Service& service : plain.compose_file->services) {
    if (plain.services.contains(service.name)) continue;
    (file.group->services.contains(service.name) ? file.with_profile : file.not_started)
        .push_back(service.name);
  }
  return file;
}

}  // namespace

CheckoutSummary summarize_checkout(const Checkout& checkout) {
  std::map<dockerfile::BuildRequest, std::vector<const Container*>> by_build;
  for (const ContainerGroup& group : checkout.groups) {
    for (const Container* container : group.containers) {
      // A compose file's build with no arguments is the one that another guesses by its name.
      dockerfile::BuildRequest build = container->build;
      if (build.arguments && build.arguments->empty()) build.arguments.reset();
      by_build[std::move(build)].push_back(container);
    }
  }
  CheckoutSummary summary;
  for (const ContainerGroup& group : checkout.groups) {
    if (group.compose_file != nullptr && !group.assumes_profiles() &&
        checkout.is_asked_for(group.compose_file->path))
      summary.compose_files.push_back(summarize(group, checkout));
  }
  Counter all(checkout);
  for (const auto& [build, containers] : by_build) {
    Counter own(checkout);
    std::set<std::string> services;
    for (const Container* container : containers) {
      own.add(container->project);
      all.add(container->project);
      services.insert(container->services.begin(), container->services.end());
    }
    summary.images.push_back({build,
                              {services.begin(), services.end()},
                              own.counts(),
                              unfollowed_in(*containers.front()->plan)});
  }
  summary.counts = all.counts();
  summary.counts.commands += checkout.sources.commands.size();
  const Catalog& sources = checkout.sources.catalog;
  const auto is_other = [&](const auto& item) {
    return !checkout.shipped.contains(checkout.origin_of(item.location));
  };
  summary.other_assertions =
      llvm::count_if(sources.sites, is_other) + llvm::count_if(sources.unresolved, is_other);
  for (const Observation& seen : sources.observations) {
    if (seen.type == Observation::Type::kNotRead || (leaves_file_unread(seen) && is_other(seen)))
      all.not_read.insert(checkout.origin_of(seen.location));
  }
  summary.files_not_read = all.not_read.size();
  return summary;
}

}  // namespace assertcat
