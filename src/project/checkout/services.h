// Which build makes the image that a service starts.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>

#include "project/checkout/builds.h"

namespace assertcat {

class Services {
 public:
  using BuildRequest = dockerfile::BuildRequest;
  // Whether a compose file is surely the one that the platform gets.
  using IsForPlatform = std::function<bool(const compose::System&)>;

  // `chosen` are the builds that concern Antithesis.
  Services(const Survey& found, std::span<const compose::System> systems,
           std::span<const BuildRequest> chosen, IsForPlatform is_for_platform, Concerns& concerns,
           Builds& builds)
      : found_(found),
        systems_(systems),
        chosen_(chosen),
        is_for_platform_(std::move(is_for_platform)),
        concerns_(concerns),
        builds_(builds) {}

  std::optional<BuildRequest> build_started_by(const compose::Service& service,
                                               const compose::System& system);

 private:
  bool belongs_to(const compose::System& system, const std::string& path);
  std::map<std::string, BuildRequest> match_what_is_left(const compose::System& system);
  std::optional<BuildRequest> build_named_by(const compose::Service& service,
                                             const compose::System& system);
  BuildRequest with_target_in_name(const BuildRequest& build, const std::string& image);
  std::optional<BuildRequest> only_namesake(const std::string& image,
                                            const compose::System& system);

  const Survey& found_;
  std::span<const compose::System> systems_;
  std::span<const BuildRequest> chosen_;
  IsForPlatform is_for_platform_;
  Concerns& concerns_;
  Builds& builds_;
  std::map<std::string, std::map<std::string, BuildRequest>> left_over_;  // by file and image
};

}  // namespace assertcat
