// What a folder of sources holds for Antithesis before anything is built: the images that its
// Dockerfiles would make, the compose files that start them, and templates that no image has.
#pragma once

#include <deque>
#include <memory>
#include <set>
#include <string>
#include <unordered_set>
#include <vector>

#include "project/compose/model.h"
#include "project/project.h"
#include "trees/dockerfile/plan.h"

namespace assertcat {

// An image as it is started. Services that start it alike share one.
struct Container {
  dockerfile::BuildRequest build;
  std::shared_ptr<const dockerfile::Plan> plan;  // with its mounts
  Project project;                               // whose `scope.scan.image` is unique to it
  std::vector<std::string> services;
  // What the first of them sets in the place of the image's own.
  std::optional<compose::Words> entrypoint, command;
  // Only the image's own would run `assertcat register`. The project is as if it still did.
  bool drops_register = false;
};

// Containers that run together.
struct ContainerGroup {
  const compose::System* compose_file = nullptr;  // null for an image that none starts
  std::vector<const Container*> containers;
  // Each service of the compose file, with its container; null where no Dockerfile makes its image.
  std::map<std::string, const Container*> services;
  bool has_unknown_images = false;  // neither public nor made here

  [[nodiscard]] bool assumes_profiles() const {
    return compose_file != nullptr && !compose_file->assumed_profiles.empty();
  }
};

struct Checkout {
  std::string folder;  // its real path
  // The real paths that the user named, unless that was the folder.
  std::set<std::string, std::less<>> asked_for;
  // The folder scanned as it lies, with the templates that no image has.
  Project sources;
  // One whose profiles may be turned on is there again, at the end, with those assumed.
  std::vector<compose::System> compose_files;
  std::vector<dockerfile::Fault> faults;
  std::deque<Container> containers;
  std::vector<ContainerGroup> groups;
  // The checkout's files that are judged as part of an image, and not where they lie.
  std::unordered_set<std::string> shipped;
  // Dockerfiles and compose files that were taken not to concern Antithesis.
  std::set<std::string> left_alone;
  size_t ignored_files = 0;  // by Git, and copied by no Dockerfile
  bool found_templates = false;

  // What the plans and the projects read through.
  std::unique_ptr<FileSystem> cached_files;
  std::unique_ptr<dockerfile::Listing> listing;
  dockerfile::Records records;
  std::unique_ptr<FileSystem> visible_files;

  // Otherwise the folder is taken for a catalog.
  [[nodiscard]] bool describes_images() const {
    return !containers.empty() || !compose_files.empty() || !faults.empty();
  }
  [[nodiscard]] bool is_asked_for(std::string_view path) const;
  // The checkout's file behind a location in `sources`, or in a container's project.
  [[nodiscard]] std::string origin_of(const Location& location) const;
  [[nodiscard]] const Container* container_named(const std::string& image) const;
};

enum class IfNothingFound { kScanTheFolder, kGiveNull };

// Whether `sources` must have the messages of scripts that an image holds too, as a baseline needs.
enum class ShippedMessages { kNeeded, kLeftToImages };

// `scope.catalog` is the folder, in any tree, or a Dockerfile or compose file in it. Throws Error
// as analyze() does.
[[nodiscard]] std::unique_ptr<Checkout> analyze_checkout(
    Scope scope, IfNothingFound otherwise, const Workers& workers,
    ShippedMessages messages = ShippedMessages::kNeeded);

}  // namespace assertcat
