#pragma once

#include "audit/finding.h"
#include "project/checkout/checkout.h"

namespace assertcat::audit {

// Moves a finding about an image to the file that the user would edit: the source, or else the line
// of the Dockerfile that made the thing. Lines to paste get a comment that says where they go.
// False if nothing in the checkout can be named for it.
[[nodiscard]] bool move_to_checkout(Finding& finding, const Checkout& checkout);

// From the checkout's folder, if it lies below.
[[nodiscard]] std::string shown_path(const Checkout& checkout, const std::string& path);

}  // namespace assertcat::audit
