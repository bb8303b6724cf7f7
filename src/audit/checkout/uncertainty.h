// The rules take a plan for a whole image. This finds the findings that rest on a part of it which
// is not known.
#pragma once

#include "audit/finding.h"
#include "project/checkout/checkout.h"

namespace assertcat::audit {

struct Uncertainty {
  // The step that may have mended it. Null where there is nothing to tell, as of a compiled
  // command that reads as empty.
  const dockerfile::Step* step = nullptr;
};

// None if the finding holds, whatever the unknown parts are.
[[nodiscard]] std::optional<Uncertainty> uncertainty_about(const Finding& finding,
                                                           const Container& container,
                                                           const ContainerGroup& group,
                                                           const Checkout& checkout);

}  // namespace assertcat::audit
