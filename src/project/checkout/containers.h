// Analyzes each planned image once, and again only as far as a service starts it differently.
#pragma once

#include "project/checkout/checkout.h"
#include "project/checkout/images.h"

namespace assertcat {

// Fills in the checkout's `containers`, `groups` and `shipped`.
void add_containers(const PlannedImages& images, const Workers& workers, Checkout& checkout);

}  // namespace assertcat
