// The files that each container would start with: its image's plan, and its service's mounts.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <unordered_set>
#include <vector>

#include "project/checkout/checkout.h"
#include "project/checkout/discovery.h"

namespace assertcat {

struct PlannedImage {
  dockerfile::BuildRequest build;
  std::shared_ptr<const dockerfile::Plan> plan;  // with the mounts, and without what is excluded
  ScanOptions options;
};

struct PlannedImages {
  std::vector<PlannedImage> all;  // services with the same build and mounts share one
  // For each of the checkout's compose files, the images of its services, by their names.
  std::vector<std::map<std::string, size_t>> of_services;
  std::vector<size_t> others;                           // that no service starts
  std::unordered_set<std::string> shipped_as_they_are;  // the checkout's scripts and data

  [[nodiscard]] bool copy(const std::string& path) const;
};

[[nodiscard]] PlannedImages plan_images(const Discovery& discovery, const ScanOptions& options,
                                        Checkout& checkout);

}  // namespace assertcat
