// How each Dockerfile is built, and which build makes the image of a name. Compose files and
// scripts say so; where none does, the context and the target are guessed.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include <llvm/ADT/StringRef.h>

#include "project/checkout/concerns.h"
#include "project/checkout/survey.h"
#include "project/compose/scripts.h"

namespace assertcat {

// How many folders two paths share.
[[nodiscard]] size_t nearness(llvm::StringRef a, llvm::StringRef b);

// Throughout, `user` is the file that names an image, and is not its Dockerfile.
class Builds {
 public:
  using BuildRequest = dockerfile::BuildRequest;
  using Plan = dockerfile::Plan;

  Builds(const Survey& found, std::span<const compose::System> systems,
         const compose::Scripts& scripts, Concerns& concerns, std::string top, Checkout& checkout);

  // Throws dockerfile::Fault.
  std::shared_ptr<const Plan> plan_of(const BuildRequest& build) { return planner_.plan(build); }
  // Null if it has a fault.
  std::shared_ptr<const Plan> try_plan(const BuildRequest& build);
  bool has_platform_files(const BuildRequest& build);

  [[nodiscard]] std::string real_path(const std::string& path) const;
  // The real paths of those that were found, and of those that compose files name.
  [[nodiscard]] std::set<std::string> dockerfiles() const;
  // One Dockerfile may also serve production, by another target or with other arguments.
  std::vector<BuildRequest> builds_of(const std::string& path);
  // By its own `build` key.
  [[nodiscard]] std::optional<BuildRequest> build_of(const compose::Service& service,
                                                     const compose::System& system) const;

  // The nearest build that a compose file gives this name, with the same tag if there is one.
  [[nodiscard]] std::optional<BuildRequest> declared_as(const std::string& image,
                                                        const std::string& user) const;
  // The same, of the builds in scripts. None if two Dockerfiles fit equally well.
  std::optional<BuildRequest> scripted_as(const std::string& image, const std::string& user);
  // The one nearest Dockerfile whose name fits, of those for Antithesis and those beside `user`.
  std::optional<BuildRequest> named(llvm::function_ref<bool(const std::string&)> fits,
                                    const std::string& user);

  // Takes a Dockerfile out of `paths`, with those of the images that it was seen to build on.
  void erase_with_bases(const std::string& dockerfile, std::set<std::string>& paths) const;

 private:
  struct Declared {
    std::vector<std::string> names;  // of its image
    const compose::System* system;
    BuildRequest build;
  };

  const std::vector<compose::ScriptedBuild>& scripted_builds();
  BuildRequest with_likely_context(BuildRequest build);
  std::optional<BuildRequest> base_of(const std::string& image, const BuildRequest& user);
  std::optional<BuildRequest> find_base(const std::string& image, const BuildRequest& user);

  const Survey& found_;
  const compose::Scripts& scripts_;
  Concerns& concerns_;
  std::string top_;
  dockerfile::Listing& listing_;
  dockerfile::Planner planner_;
  std::vector<Declared> declared_;
  std::map<std::string, BuildRequest> by_service_;  // see name_of_service()
  std::optional<std::vector<compose::ScriptedBuild>> scripted_;
  std::map<BuildRequest, BuildRequest> likely_builds_;
  std::map<std::string, std::set<std::string>> bases_;  // by Dockerfile
};

}  // namespace assertcat
