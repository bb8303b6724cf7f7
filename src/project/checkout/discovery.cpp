#include "project/checkout/discovery.h"

#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <set>

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

#include "project/compose/compose.h"
#include "project/compose/shipped.h"
#include "support/text.h"
#include "trees/dockerfile/base_images.h"

namespace assertcat {
namespace {

using dockerfile::BuildRequest;
using dockerfile::Plan;

enum class Concern {
  kNone,
  kNamesIt,  // as `pip install antithesis` does, which an image for production needs too
  kMadeForIt,
};

std::string without_comments(llvm::StringRef text) {
  std::string kept;
  for (const llvm::StringRef line : llvm::split(text, '\n')) {
    if (!line.ltrim().starts_with("#")) kept += line.lower() + '\n';
  }
  std::erase(kept, '\0');  // of UTF-16
  return kept;
}

// How many folders two paths share.
size_t nearness(llvm::StringRef a, llvm::StringRef b) {
  return a.take_front(std::ranges::mismatch(a, b).in1 - a.begin()).count('/');
}

class Discoverer {
 public:
  Discoverer(const Survey& found, Checkout& checkout)
      : found_(found),
        checkout_(checkout),
        listing_(*checkout.listing),
        top_(top_of_repository(listing_.files(), checkout.folder).value_or(checkout.folder)),
        planner_(listing_, checkout.records, std::bind_front(&Discoverer::base_of, this),
                 join_path(kManifestFolder, kManifestFile)) {}

  Discovery run() && {
    read_compose_files();
    std::vector<BuildRequest> builds = builds_that_concern_it();
    Discovery discovery;
    std::set<std::string> started;
    for (const compose::System& system : systems_that_concern_it(builds)) {
      // Another still tells how the images that are asked for are started.
      const bool is_asked_for = checkout_.is_asked_for(system.path);
      std::map<std::string, BuildRequest> own;
      for (const compose::Service& service : system.services) {
        const std::optional<BuildRequest> build = build_started_by(service, system);
        if (!build || !(is_asked_for || checkout_.is_asked_for(build->dockerfile))) continue;
        if (plan_or_report(*build) == nullptr) continue;
        own[service.name] = *build;
        started.insert(build->dockerfile);
      }
      if (!is_asked_for && own.empty()) continue;
      discovery.service_builds.push_back(std::move(own));
      checkout_.compose_files.push_back(system);
    }
    for (BuildRequest& build : builds) {
      if (!started.contains(build.dockerfile) && checkout_.is_asked_for(build.dockerfile))
        discovery.other_builds.push_back(std::move(build));
    }
    discovery.plans = std::move(plans_);
    return discovery;
  }

 private:
  [[nodiscard]] std::string real_path(const std::string& path) const {
    const ErrorOr<Resolved> real = resolve(listing_.files(), path);
    return real ? real->path : path;
  }

  // The user's word counts for more than any sign.
  [[nodiscard]] bool is_named(const std::string& path) const {
    return checkout_.asked_for.contains(path);
  }

  // The name of the repository itself says nothing of one file in it.
  [[nodiscard]] bool has_it_in_its_path(llvm::StringRef path) const {
    return file_name_of(checkout_.folder) == "antithesis" ||
           (is_within(path, top_) && path.substr(top_.size()).contains_insensitive("antithesis"));
  }

  Concern concern_of(const std::string& path) {
    const auto [known, is_new] = concerns_.try_emplace(path, Concern::kMadeForIt);
    if (!is_new || is_named(path) || has_it_in_its_path(path)) return known->second;
    const ErrorOr<std::string> bytes = listing_.read(path);
    const std::string text = without_comments(bytes ? *bytes : "");
    for (const std::string_view sign :
         {"/opt/antithesis", "voidstar", "antithesis-go-", "assertcat", "antithesis_"}) {
      if (contains(text, sign)) return known->second;
    }
    const bool names_it = contains(text, "antithesis") || installs_it_from_a_file(path, text);
    return known->second = names_it ? Concern::kNamesIt : Concern::kNone;
  }

  // By the nearest list of Python packages of each name, since the context is not known yet.
  bool installs_it_from_a_file(const std::string& path, llvm::StringRef text) {
    if (compose::has_yaml_ending(path) ||
        llvm::none_of(std::array{"pip", "uv sync", "poetry install"},
                      [&](const char* tool) { return text.contains(tool); })) {
      return false;
    }
    llvm::SmallVector<llvm::StringRef> names;
    llvm::SplitString(text, names, " \t\r\n\"=,");
    llvm::erase_if(names, [](llvm::StringRef name) {
      return !name.ends_with(".txt") && !name.ends_with("pyproject.toml");
    });
    names.append({"requirements.txt", "pyproject.toml"});
    return llvm::any_of(names, [&](llvm::StringRef name) {
      for (std::string_view folder = parent_of(path); is_within(folder, top_) && folder.size() > 1;
           folder = parent_of(folder)) {
        const ErrorOr<std::string> list = listing_.read(join_path(folder, name.ltrim('/')));
        if (list)
          return llvm::Regex("(^|[\"'])antithesis([^a-z_/-]|$)", llvm::Regex::Newline)
              .match(without_comments(*list));
      }
      return false;
    });
  }

  const compose::Scripts& scripts() {
    if (!scripts_) {
      scripts_.emplace(listing_.files(), top_, found_.scripts);
      scripted_ = scripts_->builds(found_.dockerfiles);
    }
    return *scripts_;
  }

  const std::vector<compose::ScriptedBuild>& scripted_builds() {
    scripts();
    return scripted_;
  }

  void read_compose_files() {
    std::map<std::string, std::string> overrides;
    for (const std::string& path : found_.yaml_files) {
      const ErrorOr<std::string> text = listing_.read(path);
      if (compose::is_compose_file(path, text ? *text : "")) {
        overrides[path] = compose::find_override(listing_.files(), path);
      }
    }
    std::set<std::string> parts;
    for (const auto& [path, other] : overrides) {
      std::vector<std::string> paths = {path};
      if (!other.empty()) paths.push_back(other);
      systems_.push_back(compose::read(listing_.files(), paths));
      for (const std::string& part : systems_.back().files) {
        // Of two that include each other, one stays.
        if (part != path && !parts.contains(path)) parts.insert(part);
      }
    }
    std::erase_if(systems_, [&](const auto& system) {
      return parts.contains(system.path) && !is_named(system.path);
    });
    for (const compose::System& system : systems_) {
      for (const compose::Service& service : system.services) {
        if (const auto build = build_of(service)) declared_.push_back({&service, &system, *build});
      }
    }
  }

  [[nodiscard]] std::optional<BuildRequest> build_of(const compose::Service& service) const {
    if (!service.build) return std::nullopt;
    const compose::Build& given = *service.build;
    if (!given.context.text.starts_with('/') || given.context.lacks_variable ||
        (given.dockerfile && given.dockerfile->lacks_variable)) {
      return std::nullopt;
    }
    BuildRequest build{.context = real_path(given.context.text),
                       .target = given.target ? given.target->text : ""};
    build.dockerfile = real_path(dockerfile::absolute_path(
        build.context, given.dockerfile ? given.dockerfile->text : "Dockerfile"));
    if (const std::optional<compose::Value>& text = given.dockerfile_inline) {
      build.dockerfile = real_path(text->location.file);
      build.inline_text = std::string(text->location.line - 1, '\n') + text->text + '\n';
    }
    for (const auto& [name, folder] : given.additional_contexts) {
      const ErrorOr<Resolved> real = resolve(listing_.files(), folder.text);
      if (real && !folder.lacks_variable && is_within(real->path, top_))
        build.named_contexts[name] = real->path;
    }
    // A context that is made or fetched first is not in the checkout.
    if (!listing_.files().status(build.dockerfile) || build.context == "/") return std::nullopt;
    build.arguments.emplace();
    for (const auto& [name, value] : given.args) {
      if (value) {
        (*build.arguments)[name] =
            value->lacks_variable ? std::string{dockerfile::kAnyText} : value->text;
      }
    }
    return build;
  }

  std::shared_ptr<const Plan> plan_or_report(const BuildRequest& build) {
    try {
      std::shared_ptr<const Plan> plan = planner_.plan(build);
      plans_[build] = plan;
      return plan;
    } catch (const dockerfile::Fault& fault) {
      checkout_.faults.push_back(fault);
      return nullptr;
    }
  }

  // The nearest folder above it in which the fewest sources are missing.
  BuildRequest with_likely_context(BuildRequest build) {
    for (const compose::ScriptedBuild& each : scripted_builds()) {
      if (each.dockerfile != build.dockerfile || !is_within(each.context, top_)) continue;
      build.context = real_path(each.context);
      const std::shared_ptr<const Plan> plan = try_plan(build);
      if (plan != nullptr && plan->history.missing_sources == 0) return build;
    }
    build.context = std::string(parent_of(build.dockerfile));
    const auto [known, is_new] = likely_builds_.try_emplace(build, build);
    std::optional<std::pair<size_t, size_t>> fewest;
    for (; is_new && is_within(build.context, top_);
         build.context = std::string(parent_of(build.context))) {
      const std::shared_ptr<const Plan> plan = try_plan(build);
      if (plan == nullptr) break;
      const std::pair missing(plan->history.missing_sources, plan->history.missing_operands);
      if (!fewest || missing < *fewest) {
        fewest = missing;
        known->second = build;
      }
      if (missing.first + missing.second == 0 || build.context == "/") break;
    }
    return known->second;
  }

  // Null if it has a fault.
  std::shared_ptr<const Plan> try_plan(const BuildRequest& build) {
    try {
      return planner_.plan(build);
    } catch (const dockerfile::Fault&) {
      return nullptr;
    }
  }

  bool has_platform_files(const BuildRequest& build) {
    const std::shared_ptr<const Plan> plan = try_plan(build);
    return plan != nullptr &&
           llvm::any_of(
               std::array{"/opt/antithesis", "/usr/lib/libvoidstar.so", "/assertcat"},
               [&](const char* path) { return plan->files.look_up(path).entry != nullptr; });
  }

  // One Dockerfile may also serve production, by another target or with other arguments.
  std::vector<BuildRequest> builds_of(const std::string& path) {
    std::set<BuildRequest> builds;
    std::optional<BuildRequest> plain;
    for (const Declared& each : declared_) {
      if (each.build.dockerfile != path) continue;
      plain = {.dockerfile = path,
               .context = each.build.context,
               .named_contexts = each.build.named_contexts};
      if (!each.build.inline_text.empty() || has_platform_files(each.build))
        builds.insert(each.build);
    }
    if (!builds.empty()) return {builds.begin(), builds.end()};
    if (!plain) plain = with_likely_context({path});
    const std::shared_ptr<const Plan> last = try_plan(*plain);
    if (last == nullptr) return {*plain};
    std::set<std::string> unused = last->history.unused_stages;
    for (const std::string& stage : llvm::reverse(last->stages)) {
      if (!unused.contains(stage)) continue;
      BuildRequest build = *plain;
      build.target = stage;
      if (last->history.copied.empty()) build = with_likely_context(build);
      const std::shared_ptr<const Plan> plan = try_plan(build);
      if (plan == nullptr || !(contains(stage, "antithesis") || has_platform_files(build)))
        continue;
      builds.insert(build);
      std::erase_if(unused,
                    [&](auto& other) { return !plan->history.unused_stages.contains(other); });
    }
    if (builds.empty() || has_platform_files(*plain)) builds.insert(*plain);
    return {builds.begin(), builds.end()};
  }

  // Then it is no mere twin, for production, of those that are made for the platform.
  bool ships_other_assertions(const BuildRequest& build, const std::vector<BuildRequest>& others) {
    const std::shared_ptr<const Plan> plan = try_plan(build);
    if (plan == nullptr) return false;
    std::unordered_set<std::string> own = plan->history.copied;
    for (const BuildRequest& other : others) {
      const std::shared_ptr<const Plan> made = try_plan(other);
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
    std::set<std::string> paths;
    for (const std::string& path : found_.dockerfiles) paths.insert(real_path(path));
    for (const Declared& each : declared_) paths.insert(each.build.dockerfile);
    std::vector<BuildRequest> builds;
    std::set<std::string> contexts;
    for (const Concern concern : {Concern::kMadeForIt, Concern::kNamesIt}) {
      for (const std::string& path : paths) {
        if (concern_of(path) != concern) continue;
        for (BuildRequest& build : builds_of(path)) {
          if (concern == Concern::kNamesIt && contexts.contains(build.context) &&
              !ships_other_assertions(build, builds))
            continue;
          const std::shared_ptr<const Plan> plan =
              checkout_.is_asked_for(path) ? plan_or_report(build) : try_plan(build);
          if (plan == nullptr) continue;
          if (is_config_image(*plan)) {
            const auto& copied = plan->history.copied;
            if (is_named(path)) checkout_.asked_for.insert(copied.begin(), copied.end());
            continue;
          }
          if (concern == Concern::kMadeForIt) contexts.insert(build.context);
          builds.push_back(std::move(build));
        }
      }
    }
    return builds_ = builds;
  }

  // It only carries the compose file to the platform.
  bool is_config_image(const Plan& plan) {
    const auto& entries = plan.files.root().children;
    if (plan.base != "scratch" || entries.contains("opt") ||
        !(llvm::any_of(llvm::make_first_range(entries), compose::has_yaml_ending) ||
          entries.contains("manifests"))) {
      return false;
    }
    carried_.insert(plan.history.copied.begin(), plan.history.copied.end());
    return true;
  }

  // One of unclear purpose counts if it alone starts an image that is made for the platform.
  std::vector<compose::System> systems_that_concern_it(const std::vector<BuildRequest>& builds) {
    if (systems_.empty()) return {};
    std::vector<std::string> paths;
    llvm::append_range(paths, llvm::map_range(systems_, std::mem_fn(&compose::System::path)));
    carried_.merge(scripts().shipped(paths));
    std::vector<compose::System> chosen;
    std::set<std::string> started;
    for (const compose::Purpose purpose :
         {compose::Purpose::kPlatform, compose::Purpose::kUnclear}) {
      for (const compose::System& system : systems_) {
        if (purpose != (carried_.contains(system.path) || is_named(system.path)
                            ? compose::Purpose::kPlatform
                            : purpose_of(system, top_)))
          continue;
        bool counts = purpose == compose::Purpose::kPlatform;
        for (const compose::Service& service : system.services) {
          const std::optional<BuildRequest> build = build_started_by(service, system);
          if (!build || started.contains(build->dockerfile)) continue;
          if (purpose == compose::Purpose::kPlatform) started.insert(build->dockerfile);
          // With an unset image, the build is only a guess from the service's name.
          if (!service.build && service.image && service.image->lacks_variable) continue;
          counts = counts || (llvm::is_contained(builds, *build) && has_platform_files(*build));
        }
        // What it would start is not known.
        if (system.services.empty() && !system.faults.empty() && chosen.empty())
          counts = counts || !builds.empty();
        if (!counts) continue;
        // The platform gets no override file.
        chosen.push_back(compose::read(listing_.files(), {&system.path, 1}));
        drop_what_scripts_supply(scripts(), chosen.back());
      }
    }
    return chosen;
  }

  // The nearest build that a compose file gives this name, with the same tag if there is one.
  [[nodiscard]] std::optional<BuildRequest> declared_as(const std::string& image,
                                                        const std::string& user) const {
    std::optional<BuildRequest> best;
    std::pair<bool, size_t> best_rank;
    for (const Declared& each : declared_) {
      if (!each.service->image || each.build.dockerfile == user) continue;
      const std::string& name = each.service->image->text;
      if (image.empty() || dockerfile::repository_of(name) != dockerfile::repository_of(image) ||
          (name != image && dockerfile::is_public_image(image))) {
        continue;
      }
      const std::pair rank(name == image, nearness(each.system->path, user));
      if (!best || rank > best_rank) {
        best = each.build;
        best_rank = rank;
      }
    }
    return best;
  }

  // The same, of the builds in scripts. None if two Dockerfiles fit equally well.
  std::optional<BuildRequest> scripted_as(const std::string& image, const std::string& user) {
    const auto fits = [](const std::string& pattern, const std::string& name) {
      const std::string last(file_name_of(pattern));
      return !last.starts_with('*') &&
             fnmatch(last.c_str(), std::string(file_name_of(name)).c_str(), 0) == 0;
    };
    std::map<std::pair<bool, size_t>, std::set<std::pair<std::string, std::string>>> by_rank;
    for (const compose::ScriptedBuild& each : scripted_builds()) {
      for (const std::string& tag : each.tags) {
        if (each.dockerfile != user &&
            fits(dockerfile::repository_of(tag), dockerfile::repository_of(image))) {
          by_rank[{fits(tag, image), nearness(each.dockerfile, user)}].emplace(each.dockerfile,
                                                                               each.target);
        }
      }
    }
    if (by_rank.empty() || by_rank.rbegin()->second.size() > 1) return std::nullopt;
    const auto& [path, target] = *by_rank.rbegin()->second.begin();
    if (target.empty()) return builds_of(real_path(path)).front();
    return with_likely_context({.dockerfile = real_path(path), .target = target});
  }

  // The one nearest Dockerfile whose name fits, of those for Antithesis and those beside `user`.
  std::optional<BuildRequest> named(llvm::function_ref<bool(const std::string&)> fits,
                                    const std::string& user) {
    std::map<size_t, std::vector<std::string>> by_nearness;
    for (const std::string& path : found_.dockerfiles) {
      if (path != user && fits(path) &&
          (parent_of(path) == parent_of(user) || concern_of(path) != Concern::kNone)) {
        by_nearness[nearness(path, user)].push_back(path);
      }
    }
    if (by_nearness.empty() || by_nearness.rbegin()->second.size() > 1) return std::nullopt;
    return builds_of(real_path(by_nearness.rbegin()->second.front())).front();
  }

  std::optional<BuildRequest> base_of(const std::string& image, const BuildRequest& user) {
    if (auto build = declared_as(image, user.dockerfile)) return build;
    const std::string name = dockerfile::repository_of(image);
    if (dockerfile::is_public_image(image) || image == "scratch") return std::nullopt;
    if (auto build = scripted_as(image, user.dockerfile)) return build;
    return named([&](const std::string& path) { return name_of_dockerfile(path) == name; },
                 user.dockerfile);
  }

  // No other compose file that concerns Antithesis lies nearer to the Dockerfile.
  bool belongs_to(const compose::System& system, const std::string& path) {
    return llvm::none_of(systems_, [&](const compose::System& other) {
      return concern_of(other.path) != Concern::kNone &&
             nearness(other.path, path) > nearness(system.path, path);
    });
  }

  // Where one image of the team's own and one build for the platform are left over, they match.
  std::map<std::string, BuildRequest> match_what_is_left(const compose::System& system) {
    if (!carried_.contains(system.path) && file_name_of(parent_of(system.path)) != "config" &&
        purpose_of(system, top_) != compose::Purpose::kPlatform) {
      return {};
    }
    std::set<std::string> images;
    for (const compose::Service& service : system.services) {
      // Then a build that is left may be the base of that one.
      if (build_named_by(service, system)) return {};
      if (service.image && !dockerfile::is_public_image(service.image->text) &&
          (!contains(service.image->text, "/") || contains(service.image->text, "antithesis"))) {
        images.insert(service.image->text);
      }
    }
    std::map<size_t, std::vector<BuildRequest>> by_nearness;
    for (const BuildRequest& build : builds_) {
      if (has_platform_files(build) && belongs_to(system, build.dockerfile)) {
        by_nearness[nearness(build.dockerfile, system.path)].push_back(build);
      }
    }
    if (images.size() != 1 || by_nearness.empty() || by_nearness.rbegin()->second.size() > 1) {
      return {};
    }
    return {{*images.begin(), by_nearness.rbegin()->second.front()}};
  }

  std::optional<BuildRequest> build_started_by(const compose::Service& service,
                                               const compose::System& system) {
    std::optional<BuildRequest> build = build_named_by(service, system);
    if (build || service.build || !service.image) return build;
    if (!left_over_.contains(system.path)) left_over_[system.path] = match_what_is_left(system);
    const auto found = left_over_[system.path].find(service.image->text);
    if (found != left_over_[system.path].end()) build = found->second;
    return build;
  }

  std::optional<BuildRequest> build_named_by(const compose::Service& service,
                                             const compose::System& system) {
    if (service.build || !service.image) return build_of(service);
    const std::string& image = service.image->text;
    if (auto build = declared_as(image, system.path)) return build;
    if (dockerfile::is_public_image(image)) return std::nullopt;
    const std::string repository = dockerfile::repository_of(image);
    const std::string name(repository.empty() ? service.name : file_name_of(repository));
    const bool has_namesake = llvm::any_of(found_.dockerfiles, [&](const std::string& path) {
      return name_of_dockerfile(path) == name;
    });
    std::optional<BuildRequest> by_name = named(
        [&](const std::string& path) {
          const std::string own = name_of_dockerfile(path);
          return (has_namesake ? name == own : name.ends_with('-' + own)) &&
                 belongs_to(system, path);
        },
        system.path);
    // Another project of the repository may give its image the same name.
    std::optional<BuildRequest> scripted = scripted_as(image, system.path);
    if (!scripted || (by_name && nearness(by_name->dockerfile, system.path) >
                                     nearness(scripted->dockerfile, system.path))) {
      return by_name;
    }
    return scripted;
  }

  struct Declared {
    const compose::Service* service;
    const compose::System* system;
    BuildRequest build;
  };

  const Survey& found_;
  Checkout& checkout_;
  dockerfile::Listing& listing_;
  std::string top_;  // of the Git repository, or else the folder
  dockerfile::Planner planner_;
  std::map<BuildRequest, std::shared_ptr<const Plan>> plans_;
  std::vector<compose::System> systems_;
  std::vector<Declared> declared_;
  std::map<std::string, Concern> concerns_;
  std::map<BuildRequest, BuildRequest> likely_builds_;
  std::vector<BuildRequest> builds_;  // that concern it
  std::optional<compose::Scripts> scripts_;
  std::vector<compose::ScriptedBuild> scripted_;
  std::map<std::string, std::map<std::string, BuildRequest>> left_over_;  // by file and image
  std::set<std::string> carried_;                                         // by a config image
};

}  // namespace

Discovery discover(const Survey& found, Checkout& checkout) {
  return Discoverer(found, checkout).run();
}

}  // namespace assertcat
