#include "project/checkout/discovery.h"

#include <set>

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>

#include "project/checkout/services.h"
#include "project/compose/compose.h"
#include "project/compose/lost_files.h"
#include "project/compose/references.h"
#include "project/compose/shipped.h"
#include "support/text.h"
#include "trees/path.h"

namespace assertcat {
namespace {

using dockerfile::BuildRequest;
using dockerfile::Plan;

// Of two that include each other, one stays.
void drop_parts(
    std::vector<compose::System>& systems,
    llvm::function_ref<bool(const compose::System& part, const compose::System& whole)> stays) {
  std::map<std::string_view, const compose::System*> by_path;
  for (const compose::System& system : systems) by_path[system.path] = &system;
  std::set<std::string> parts;
  for (const compose::System& whole : systems) {
    if (parts.contains(whole.path)) continue;
    for (const std::string& path : whole.files) {
      const auto part = by_path.find(path);
      if (part != by_path.end() && path != whole.path && !stays(*part->second, whole))
        parts.insert(path);
    }
  }
  std::erase_if(systems, [&](const auto& system) { return parts.contains(system.path); });
}

// Without those that are only parts of others, unless just the part is for the platform.
std::vector<compose::System> read_compose_files(const Survey& found,
                                                const dockerfile::Listing& listing,
                                                const Concerns& concerns, const std::string& top) {
  std::map<std::string, std::string> overrides;
  for (const std::string& path : found.yaml_files) {
    const ErrorOr<std::string> text = listing.read(path);
    if (compose::is_compose_file(path, text ? *text : "")) {
      overrides[path] = compose::find_override(listing.files(), path);
    }
  }
  std::vector<compose::System> systems;
  for (const auto& [path, other] : overrides) {
    std::vector<std::string> paths = {path};
    if (!other.empty()) paths.push_back(other);
    systems.push_back(compose::read(listing.files(), paths));
  }
  drop_parts(systems, [&](const compose::System& part, const compose::System& whole) {
    return concerns.is_named(part.path) || (purpose_of(part, top) == compose::Purpose::kPlatform &&
                                            purpose_of(whole, top) != compose::Purpose::kPlatform);
  });
  return systems;
}

class Discoverer {
 public:
  Discoverer(const Survey& found, const Workers& workers, Checkout& checkout)
      : found_(found),
        checkout_(checkout),
        listing_(*checkout.listing),
        top_(top_of_repository(listing_.files(), checkout.folder).value_or(checkout.folder)),
        scripts_(listing_.files(), top_, found.scripts, workers),
        concerns_(checkout, top_),
        systems_(read_compose_files(found, listing_, concerns_, top_)),
        builds_(found, systems_, scripts_, concerns_, top_, checkout) {}

  Discovery run() && {
    std::vector<BuildRequest> builds = builds_that_concern_it();
    Services services(found_, systems_, builds, std::bind_front(&Discoverer::is_for_platform, this),
                      concerns_, builds_);
    Discovery discovery;
    std::set<BuildRequest> started;
    std::set<BuildRequest> judged;
    for (const compose::System& system : systems_that_concern_it(builds, services)) {
      // Another still tells how the images that are asked for are started.
      const bool is_asked_for = checkout_.is_asked_for(system.path);
      std::map<std::string, BuildRequest> own;
      for (const compose::Service& service : system.services) {
        if (!has_container(system, service)) continue;
        const std::optional<BuildRequest> build = services.build_started_by(service, system);
        if (!build || !(is_asked_for || checkout_.is_asked_for(build->dockerfile))) continue;
        if (plan_or_report(*build) == nullptr) continue;
        own[service.name] = *build;
        judged.insert(*build);
        // A fault of an image that is made for the platform is no less sure for a profile.
        if (system.assumed_profiles.empty()) started.insert(*build);
      }
      if (!is_asked_for && own.empty()) continue;
      discovery.service_builds.push_back(std::move(own));
      checkout_.compose_files.push_back(system);
    }
    for (BuildRequest& build : builds) {
      if (checkout_.is_asked_for(build.dockerfile) && !is_judged_with(started, build))
        discovery.other_builds.push_back(std::move(build));
    }
    judged.insert(discovery.other_builds.begin(), discovery.other_builds.end());
    note_what_is_left_alone(judged);
    discovery.plans = std::move(plans_);
    return discovery;
  }

 private:
  std::shared_ptr<const Plan> plan_or_report(const BuildRequest& build) {
    try {
      std::shared_ptr<const Plan> plan = builds_.plan_of(build);
      plans_[build] = plan;
      const std::vector<dockerfile::Fault>& ignored = plan->history.ignored_sources;
      if (!ignored.empty() && scripts_.confirm_context(build, found_.dockerfiles))
        llvm::append_range(checkout_.faults, ignored);
      return plan;
    } catch (const dockerfile::Fault& fault) {
      checkout_.faults.push_back(fault);
      return nullptr;
    }
  }

  // A service's own build of a Dockerfile stands for its others, unless their stage is no part of
  // that one, and is made for the platform.
  bool is_judged_with(const std::set<BuildRequest>& started, const BuildRequest& build) {
    const std::string& stage = build.target;
    return llvm::any_of(started, [&](const BuildRequest& other) {
      // An image that it is built on is judged as a part of it.
      if (other.dockerfile != build.dockerfile)
        return plans_.at(other)->base_step->dockerfile == build.dockerfile;
      if (stage.empty()) {
        return plans_.at(other)->from->line == plans_.at(build)->from->line ||
               !builds_.has_platform_files(build);
      }
      return !plans_.at(other)->history.unused_stages.contains(stage);
    });
  }

  void note_what_is_left_alone(const std::set<BuildRequest>& judged) {
    std::set<std::string>& rest = checkout_.left_alone;
    rest = builds_.dockerfiles();
    for (const compose::System& system : systems_) rest.insert(system.path);
    for (const BuildRequest& build : judged) builds_.erase_with_bases(build.dockerfile, rest);
    for (const auto& plan : config_images_) rest.erase(plan->from->dockerfile);
    for (const dockerfile::Fault& fault : checkout_.faults) rest.erase(fault.file);
    for (const compose::System& system : checkout_.compose_files) {
      rest.erase(system.path);
      for (const std::string& path : system.files) rest.erase(path);
    }
    std::erase_if(rest, [&](const std::string& path) { return !checkout_.is_asked_for(path); });
  }

  // Then it is no mere twin, for production, of those that are made for the platform.
  bool ships_other_assertions(const BuildRequest& build, const std::vector<BuildRequest>& others) {
    const std::shared_ptr<const Plan> plan = builds_.try_plan(build);
    if (plan == nullptr) return false;
    std::unordered_set<std::string> own = plan->history.copied;
    for (const BuildRequest& other : others) {
      const std::shared_ptr<const Plan> made = builds_.try_plan(other);
      // It may be built on this one.
      if (other.context == build.context && !made->knows_base) return false;
      std::erase_if(own, [&](const auto& path) { return made->history.copied.contains(path); });
    }
    return llvm::any_of(own, [&](const std::string& path) {
      if (!path.ends_with(".py")) return false;
      const ErrorOr<std::string> text = listing_.read(path);
      return text && contains(*text, "antithesis");
    });
  }

  std::vector<BuildRequest> builds_that_concern_it() {
    const std::set<std::string> paths = builds_.dockerfiles();
    std::vector<BuildRequest> builds;
    std::set<std::string> contexts;
    for (const Concern concern : {Concern::kMadeForIt, Concern::kNamesIt}) {
      for (const std::string& path : paths) {
        if (concerns_.concern_of(path) != concern) continue;
        for (BuildRequest& build : builds_.builds_of(path)) {
          if (concern == Concern::kNamesIt && contexts.contains(build.context) &&
              !ships_other_assertions(build, builds))
            continue;
          const std::shared_ptr<const Plan> plan =
              checkout_.is_asked_for(path) ? plan_or_report(build) : builds_.try_plan(build);
          if (plan == nullptr) continue;
          if (is_config_image(*plan)) {
            add_config_image(plan);
            const auto& copied = plan->history.copied;
            if (concerns_.is_named(path)) checkout_.asked_for.insert(copied.begin(), copied.end());
            continue;
          }
          if (concern == Concern::kMadeForIt) contexts.insert(build.context);
          builds.push_back(std::move(build));
        }
      }
    }
    if (!builds.empty() ||
        llvm::any_of(systems_, std::bind_front(&Discoverer::is_for_platform, this))) {
      for (const std::string& path : paths) add_if_plain_config_image(path);
    }
    return builds;
  }

  // The usual one has no word of Antithesis: `FROM scratch`, and a COPY of the compose file.
  void add_if_plain_config_image(const std::string& path) {
    const auto is_its_plan = [&](const auto& plan) { return plan->from->dockerfile == path; };
    const ErrorOr<std::string> text = listing_.read(path);
    if (!text || !contains(*text, "scratch") || llvm::any_of(config_images_, is_its_plan)) return;
    const BuildRequest build = builds_.builds_of(path).front();
    const std::shared_ptr<const Plan> plan = builds_.try_plan(build);
    if (plan == nullptr || !is_config_image(*plan) || plan->entry_point_step != nullptr ||
        plan->command_step != nullptr) {
      return;
    }
    // The bundle of a Kubernetes operator has manifests too.
    const bool is_bundle = plan->files.root().children.contains("metadata");
    const auto is_what_the_platform_reads = [&](llvm::StringRef name) {
      return (name == "manifests" && !is_bundle) || name.starts_with("docker-compose.y");
    };
    if (llvm::any_of(llvm::make_first_range(plan->files.root().children),
                     is_what_the_platform_reads))
      add_config_image(checkout_.is_asked_for(path) ? plan_or_report(build) : plan);
  }

  // It only carries the compose file to the platform.
  static bool is_config_image(const Plan& plan) {
    const auto& entries = plan.files.root().children;
    return plan.base == "scratch" && !entries.contains("opt") &&
           (llvm::any_of(llvm::make_first_range(entries), compose::has_yaml_ending) ||
            entries.contains("manifests"));
  }

  void add_config_image(const std::shared_ptr<const Plan>& plan) {
    config_images_.push_back(plan);
    carried_.insert(plan->history.copied.begin(), plan->history.copied.end());
  }

  bool is_for_platform(const compose::System& system) {
    return purpose_of(system, top_) == compose::Purpose::kPlatform || is_shipped(system);
  }

  bool is_shipped(const compose::System& system) {
    if (carried_.contains(system.path)) return true;
    if (!shipped_by_scripts_) {
      std::vector<std::string> paths;
      llvm::append_range(paths, llvm::map_range(systems_, std::mem_fn(&compose::System::path)));
      shipped_by_scripts_ = scripts_.shipped(paths);
    }
    return shipped_by_scripts_->contains(system.path);
  }

  // A part is judged alone only where the user names it, or its folder.
  compose::Role role_of(const std::string& path) {
    const auto takes_it_in = [&](const compose::System& whole) {
      return whole.path != path && llvm::is_contained(whole.files, path) && is_for_platform(whole);
    };
    bool is_part = llvm::any_of(systems_, takes_it_in);
    for (std::string folder = checkout_.folder; !is_part && folder != top_ && folder != "/";) {
      folder = std::string(parent_of(folder));
      for (const char* name :
           {"compose.yaml", "compose.yml", "docker-compose.yaml", "docker-compose.yml"}) {
        const std::string above = join_path(folder, name);
        is_part = is_part || takes_it_in(compose::read(listing_.files(), {&above, 1}));
      }
    }
    return is_part ? compose::Role::kPart : compose::Role::kWhole;
  }

  // The platform gets no override file.
  compose::System as_shipped(const std::string& path, std::set<std::string> profiles = {}) {
    compose::System system = compose::read(listing_.files(), {&path, 1}, std::move(profiles));
    drop_what_scripts_supply(scripts_, system);
    add_broken_references(listing_.files(), scripts_, role_of(path), system);
    const auto matches_gitignore = [&](const std::string& file) {
      return llvm::any_of(found_.ignored,
                          [&](const auto& top) { return is_within(file, top.first); });
    };
    system.lost_files = find_lost_files(
        system, {listing_.files(), top_, scripts_, config_images_, matches_gitignore});
    return system;
  }

  // It builds, under no name, what another compose file for the platform starts by name.
  bool is_local_twin(const compose::System& system, Services& services) {
    const auto has_image = [](const compose::Service& service) {
      return service.image.has_value();
    };
    std::set<std::string> dockerfiles;
    for (const compose::Service& service : system.services) {
      const std::optional<BuildRequest> build = builds_.build_of(service, system);
      if (build && has_image(service)) return false;
      if (build) dockerfiles.insert(build->dockerfile);
    }
    if (dockerfiles.empty() || concerns_.is_named(system.path)) return false;
    const auto starts_them = [&](const compose::System& other) {
      if (!llvm::all_of(other.services, has_image) || !is_for_platform(other)) return false;
      std::set<std::string> rest = dockerfiles;
      for (const compose::Service& service : other.services) {
        if (const auto build = services.build_started_by(service, other))
          rest.erase(build->dockerfile);
      }
      return rest.empty();
    };
    return llvm::any_of(systems_, starts_them) && !is_shipped(system);
  }

  // One of unclear purpose counts if it alone starts an image that is made for the platform.
  std::vector<compose::System> systems_that_concern_it(const std::vector<BuildRequest>& builds,
                                                       Services& services) {
    std::vector<compose::System> chosen;
    std::set<std::string> started;
    for (const compose::Purpose purpose :
         {compose::Purpose::kPlatform, compose::Purpose::kUnclear}) {
      for (const compose::System& system : systems_) {
        if (purpose != (concerns_.is_named(system.path) || is_for_platform(system)
                            ? compose::Purpose::kPlatform
                            : purpose_of(system, top_)))
          continue;
        if (is_local_twin(system, services)) continue;
        bool counts = purpose == compose::Purpose::kPlatform;
        for (const compose::Service& service : system.services) {
          const std::optional<BuildRequest> build = services.build_started_by(service, system);
          if (!build || started.contains(build->dockerfile)) continue;
          if (purpose == compose::Purpose::kPlatform) started.insert(build->dockerfile);
          // With an unset image, the build is only a guess from the service's name.
          if (!service.build && service.image && service.image->lacks_variable) continue;
          counts =
              counts || (llvm::is_contained(builds, *build) && builds_.has_platform_files(*build));
        }
        // What it would start is not known.
        if (system.services.empty() && !system.faults.empty() && chosen.empty())
          counts = counts || !builds.empty();
        if (!counts) continue;
        chosen.push_back(as_shipped(system.path));
      }
    }
    drop_parts(chosen, [&](const compose::System& part, const compose::System& /*whole*/) {
      return concerns_.is_named(part.path);
    });
    for (const size_t index : llvm::seq(chosen.size())) {
      std::set<std::string> profiles = possible_profiles(listing_.files(), scripts_, chosen[index]);
      if (!profiles.empty()) chosen.push_back(as_shipped(chosen[index].path, std::move(profiles)));
    }
    return chosen;
  }

  const Survey& found_;
  Checkout& checkout_;
  dockerfile::Listing& listing_;
  std::string top_;  // of the Git repository, or else the folder
  compose::Scripts scripts_;
  Concerns concerns_;
  std::vector<compose::System> systems_;
  Builds builds_;
  std::map<BuildRequest, std::shared_ptr<const Plan>> plans_;
  std::vector<std::shared_ptr<const Plan>> config_images_;
  std::set<std::string> carried_;  // by a config image
  std::optional<std::set<std::string>> shipped_by_scripts_;
};

}  // namespace

Discovery discover(const Survey& found, const Workers& workers, Checkout& checkout) {
  return Discoverer(found, workers, checkout).run();
}

}  // namespace assertcat
