// What an audit of a checkout judged, and what it did not. Paths are real.
#pragma once

#include <string>
#include <vector>

#include "project/checkout/checkout.h"

namespace assertcat {

// A file that is in several images counts once.
struct AssertionCounts {
  size_t cataloged = 0;
  size_t outside = 0;
  size_t commands = 0;
};

struct CheckoutSummary {
  struct Image {
    dockerfile::BuildRequest build;
    std::vector<std::string> services;
    AssertionCounts counts;
    std::vector<dockerfile::Unfollowed> unfollowed;
  };

  struct ComposeFile {
    const ContainerGroup* group;            // with the profiles that may be turned on
    std::vector<std::string> with_profile;  // services that only those start
    std::vector<std::string> not_started;
  };

  std::vector<Image> images;
  std::vector<ComposeFile> compose_files;
  AssertionCounts counts;       // of all images; the commands also of templates that none has
  size_t other_assertions = 0;  // in sources that are compiled, or that no image holds
  size_t files_not_read = 0;
};

[[nodiscard]] CheckoutSummary summarize_checkout(const Checkout& checkout);

}  // namespace assertcat
