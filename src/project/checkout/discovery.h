// Finds the builds and the compose files that concern Antithesis, and which service starts which.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "project/checkout/checkout.h"
#include "project/checkout/survey.h"

namespace assertcat {

struct Discovery {
  // For each of the checkout's compose files, the builds of its services, by their names.
  std::vector<std::map<std::string, dockerfile::BuildRequest>> service_builds;
  std::vector<dockerfile::BuildRequest> other_builds;  // that no service starts
  std::map<dockerfile::BuildRequest, std::shared_ptr<const dockerfile::Plan>> plans;  // of them all
};

// Fills in the checkout's `records`, `compose_files` and `faults`.
[[nodiscard]] Discovery discover(const Survey& found, const Workers& workers, Checkout& checkout);

}  // namespace assertcat
