#include "project/checkout/builds.h"

#include <fnmatch.h>

#include <algorithm>
#include <array>

#include <llvm/ADT/STLExtras.h>

#include "support/text.h"
#include "trees/dockerfile/base_images.h"

namespace assertcat {

using dockerfile::BuildRequest;
using dockerfile::Plan;

namespace {

constexpr llvm::StringRef kService = "service:";

// Stands for the image that a service builds, since its real names need not be unique.
std::string name_of_service(llvm::StringRef service, const compose::System& system) {
  return kService.str() + service.str() + '@' + system.path;
}

std::vector<std::string> image_names(const compose::Service& service,
                                     const compose::System& system) {
  std::vector<std::string> names = {service.image ? service.image->text
                                                  : system.name + '-' + service.name};
  llvm::append_range(names,
                     llvm::map_range(service.build->tags, std::mem_fn(&compose::Value::text)));
  return names;
}

// Of a named context that is no folder of the checkout's.
std::string image_of_context(const compose::Value& context, const compose::System& system) {
  llvm::StringRef name = context.text;
  if (context.lacks_variable) return {dockerfile::kAnyText};
  if (name.consume_front("docker-image://")) return name.str();
  return name.consume_front(kService) ? name_of_service(name, system)
                                      : std::string{dockerfile::kAnyText};
}

}  // namespace

size_t nearness(llvm::StringRef a, llvm::StringRef b) {
  return a.take_front(std::ranges::mismatch(a, b).in1 - a.begin()).count('/');
}

Builds::Builds(const Survey& found, std::span<const compose::System> systems,
               const compose::Scripts& scripts, Concerns& concerns, std::string top,
               Checkout& checkout)
    : found_(found),
      scripts_(scripts),
      concerns_(concerns),
      top_(std::move(top)),
      listing_(*checkout.listing),
      planner_(listing_, checkout.records, std::bind_front(&Builds::base_of, this),
               join_path(kManifestFolder, kManifestFile)) {
  for (const compose::System& system : systems) {
    for (const compose::Service& service : system.services) {
      const std::optional<BuildRequest> build = build_of(service, system);
      if (!build) continue;
      declared_.push_back({image_names(service, system), &system, *build});
      by_service_[name_of_service(service.name, system)] = *build;
    }
  }
}

std::set<std::string> Builds::dockerfiles() const {
  std::set<std::string> paths;
  for (const std::string& path : found_.dockerfiles) paths.insert(real_path(path));
  for (const Declared& each : declared_) paths.insert(each.build.dockerfile);
  return paths;
}

const std::vector<compose::ScriptedBuild>& Builds::scripted_builds() {
  if (!scripted_) scripted_ = scripts_.builds(found_.dockerfiles);
  return *scripted_;
}

std::string Builds::real_path(const std::string& path) const {
  const ErrorOr<Resolved> real = resolve(listing_.files(), path);
  return real ? real->path : path;
}

std::optional<BuildRequest> Builds::build_of(const compose::Service& service,
                                             const compose::System& system) const {
  if (!service.build) return std::nullopt;
  const compose::Build& given = *service.build;
  if (!given.context.text.starts_with('/') || given.context.lacks_variable ||
      (given.dockerfile && given.dockerfile->lacks_variable) ||
      (given.dockerfile_inline && given.dockerfile_inline->lacks_variable) ||
      (given.target && given.target->lacks_variable)) {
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
    if (real && !folder.lacks_variable && is_within(real->path, top_)) {
      build.named_contexts[name] = real->path;
    } else {
      build.named_images[name] = image_of_context(folder, system);
    }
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

// The nearest folder above it in which the fewest sources are missing.
BuildRequest Builds::with_likely_context(BuildRequest build) {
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

std::shared_ptr<const Plan> Builds::try_plan(const BuildRequest& build) {
  try {
    return planner_.plan(build);
  } catch (const dockerfile::Fault&) {
    return nullptr;
  }
}

bool Builds::has_platform_files(const BuildRequest& build) {
  const std::shared_ptr<const Plan> plan = try_plan(build);
  return plan != nullptr &&
         llvm::any_of(std::array{"/opt/antithesis", "/usr/lib/libvoidstar.so", "/assertcat"},
                      [&](const char* path) { return plan->files.look_up(path).entry != nullptr; });
}

std::vector<BuildRequest> Builds::builds_of(const std::string& path) {
  std::set<BuildRequest> builds;
  std::optional<BuildRequest> plain;
  for (const Declared& each : declared_) {
    if (each.build.dockerfile != path) continue;
    plain = {.dockerfile = path,
             .context = each.build.context,
             .named_contexts = each.build.named_contexts,
             .named_images = each.build.named_images};
    if (!each.build.inline_text.empty() || has_platform_files(each.build))
      builds.insert(each.build);
  }
  const bool is_declared = !builds.empty();
  if (is_declared && !builds.begin()->inline_text.empty()) return {builds.begin(), builds.end()};
  if (!plain) plain = with_likely_context({path});
  const std::shared_ptr<const Plan> last = try_plan(is_declared ? *builds.begin() : *plain);
  if (last == nullptr) return {*plain};
  std::set<std::string> unused = last->history.unused_stages;
  const auto mark_used = [&](const Plan& plan) {
    std::erase_if(unused, [&](auto& stage) { return !plan.history.unused_stages.contains(stage); });
  };
  for (const BuildRequest& build : builds) {
    if (const std::shared_ptr<const Plan> plan = try_plan(build)) mark_used(*plan);
  }
  for (const std::string& stage : llvm::reverse(last->stages)) {
    if (!unused.contains(stage)) continue;
    BuildRequest build = *plain;
    build.target = stage;
    if (last->history.copied.empty()) build = with_likely_context(build);
    const std::shared_ptr<const Plan> plan = try_plan(build);
    if (plan == nullptr || !(contains(stage, "antithesis") || has_platform_files(build))) continue;
    builds.insert(build);
    mark_used(*plan);
  }
  if (builds.empty() || (!is_declared && has_platform_files(*plain))) builds.insert(*plain);
  return {builds.begin(), builds.end()};
}

std::optional<BuildRequest> Builds::declared_as(const std::string& image,
                                                const std::string& user) const {
  std::optional<BuildRequest> best;
  std::pair<bool, size_t> best_rank;
  for (const Declared& each : declared_) {
    if (each.build.dockerfile == user && each.build.inline_text.empty()) continue;
    for (const std::string& name : each.names) {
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
  }
  return best;
}

std::optional<BuildRequest> Builds::scripted_as(const std::string& image, const std::string& user) {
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

std::optional<BuildRequest> Builds::named(llvm::function_ref<bool(const std::string&)> fits,
                                          const std::string& user) {
  std::map<size_t, std::vector<std::string>> by_nearness;
  for (const std::string& path : found_.dockerfiles) {
    if (path != user && fits(path) &&
        (parent_of(path) == parent_of(user) || concerns_.concern_of(path) != Concern::kNone)) {
      by_nearness[nearness(path, user)].push_back(path);
    }
  }
  if (by_nearness.empty() || by_nearness.rbegin()->second.size() > 1) return std::nullopt;
  return builds_of(real_path(by_nearness.rbegin()->second.front())).front();
}

void Builds::erase_with_bases(const std::string& dockerfile, std::set<std::string>& paths) const {
  if (paths.erase(dockerfile) == 0 || !bases_.contains(dockerfile)) return;
  for (const std::string& base : bases_.at(dockerfile)) erase_with_bases(base, paths);
}

std::optional<BuildRequest> Builds::base_of(const std::string& image, const BuildRequest& user) {
  std::optional<BuildRequest> base = find_base(image, user);
  if (base) bases_[user.dockerfile].insert(base->dockerfile);
  return base;
}

std::optional<BuildRequest> Builds::find_base(const std::string& image, const BuildRequest& user) {
  if (image.starts_with(kService))
    return by_service_.contains(image) ? std::optional(by_service_.at(image)) : std::nullopt;
  if (auto build = declared_as(image, user.dockerfile)) return build;
  const std::string name = dockerfile::repository_of(image);
  if (dockerfile::is_public_image(image) || image == "scratch") return std::nullopt;
  if (auto build = scripted_as(image, user.dockerfile)) return build;
  return named([&](const std::string& path) { return name_of_dockerfile(path) == name; },
               user.dockerfile);
}

}  // namespace assertcat
