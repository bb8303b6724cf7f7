#include "project/checkout/services.h"

#include <set>

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include "support/text.h"
#include "trees/dockerfile/base_images.h"

namespace assertcat {

using dockerfile::BuildRequest;

namespace {

bool is_teams_own(const std::string& image) {
  return !dockerfile::is_public_image(image) &&
         (!contains(image, "/") || contains(image, "antithesis"));
}

}  // namespace

// No other compose file that concerns Antithesis lies nearer to the Dockerfile.
bool Services::belongs_to(const compose::System& system, const std::string& path) {
  return llvm::none_of(systems_, [&](const compose::System& other) {
    return concerns_.concern_of(other.path) != Concern::kNone &&
           nearness(other.path, path) > nearness(system.path, path);
  });
}

// Where one image of the team's own and one build for the platform are left over, they match.
std::map<std::string, BuildRequest> Services::match_what_is_left(const compose::System& system) {
  if (file_name_of(parent_of(system.path)) != "config" && !is_for_platform_(system)) return {};
  std::set<std::string> images;
  for (const compose::Service& service : system.services) {
    // Then a build that is left may be the base of that one.
    if (build_named_by(service, system)) return {};
    if (service.image && is_teams_own(service.image->text)) images.insert(service.image->text);
  }
  std::map<size_t, std::vector<BuildRequest>> by_nearness;
  for (const BuildRequest& build : chosen_) {
    if (builds_.has_platform_files(build) && belongs_to(system, build.dockerfile)) {
      by_nearness[nearness(build.dockerfile, system.path)].push_back(build);
    }
  }
  if (images.size() != 1 || by_nearness.empty() || by_nearness.rbegin()->second.size() > 1) {
    return {};
  }
  return {{*images.begin(), by_nearness.rbegin()->second.front()}};
}

std::optional<BuildRequest> Services::build_started_by(const compose::Service& service,
                                                       const compose::System& system) {
  std::optional<BuildRequest> build = build_named_by(service, system);
  if (service.build || !service.image) return build;
  if (build) return with_target_in_name(*build, service.image->text);
  if (!left_over_.contains(system.path)) left_over_[system.path] = match_what_is_left(system);
  const auto found = left_over_[system.path].find(service.image->text);
  if (found != left_over_[system.path].end()) return found->second;
  return only_namesake(service.image->text, system);
}

// shop:main-antithesis is the stage `antithesis`, where the match names none.
BuildRequest Services::with_target_in_name(const BuildRequest& build, const std::string& image) {
  if (!build.target.empty()) return build;
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(file_name_of(image), words, ":-_.");
  const auto found = std::ranges::find_if(chosen_, [&](const BuildRequest& other) {
    return other.dockerfile == build.dockerfile && llvm::is_contained(words, other.target);
  });
  return found == chosen_.end() ? build : *found;
}

// Its Dockerfile need not mention Antithesis.
std::optional<BuildRequest> Services::only_namesake(const std::string& image,
                                                    const compose::System& system) {
  const std::string name(file_name_of(dockerfile::repository_of(image)));
  const auto fits = [&](const std::string& path) { return name_of_dockerfile(path) == name; };
  if (!is_teams_own(image) || llvm::count_if(found_.dockerfiles, fits) != 1) return std::nullopt;
  const std::string& path = *llvm::find_if(found_.dockerfiles, fits);
  // antithesis/Dockerfile does not tell what it makes, which may be this image for the platform.
  const auto may_make_it = [&](const BuildRequest& build) {
    const auto starts_it = [&](const compose::Service& service) {
      const std::optional<BuildRequest> started = build_named_by(service, system);
      return started && started->dockerfile == build.dockerfile;
    };
    return build.dockerfile != path && name_of_dockerfile(build.dockerfile) == "antithesis" &&
           builds_.has_platform_files(build) && llvm::none_of(system.services, starts_it);
  };
  if (!belongs_to(system, path) || llvm::any_of(chosen_, may_make_it)) return std::nullopt;
  return builds_.builds_of(builds_.real_path(path)).front();
}

std::optional<BuildRequest> Services::build_named_by(const compose::Service& service,
                                                     const compose::System& system) {
  if (service.build || !service.image) return builds_.build_of(service, system);
  const std::string& image = service.image->text;
  if (auto build = builds_.declared_as(image, system.path)) return build;
  if (dockerfile::is_public_image(image)) return std::nullopt;
  const std::string repository = dockerfile::repository_of(image);
  const std::string name(repository.empty() ? service.name : file_name_of(repository));
  const bool has_namesake = llvm::any_of(found_.dockerfiles, [&](const std::string& path) {
    return name_of_dockerfile(path) == name;
  });
  std::optional<BuildRequest> by_name = builds_.named(
      [&](const std::string& path) {
        const std::string own = name_of_dockerfile(path);
        return (has_namesake ? name == own : name.ends_with('-' + own)) && belongs_to(system, path);
      },
      system.path);
  // Another project of the repository may give its image the same name.
  std::optional<BuildRequest> scripted = builds_.scripted_as(image, system.path);
  if (!scripted || (by_name && nearness(by_name->dockerfile, system.path) >
                                   nearness(scripted->dockerfile, system.path))) {
    return by_name;
  }
  return scripted;
}

}  // namespace assertcat
