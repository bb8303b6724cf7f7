// Says what an audit of a checkout judged.
#pragma once

#include <string>

#include "output/scan/findings_text.h"
#include "project/checkout/checkout.h"
#include "support/json_writer.h"

namespace assertcat {

// Lines about its images and compose files, then the start of the audit's last line.
[[nodiscard]] std::string describe_checkout(const Checkout& checkout, Fold fold);

// The same, as the key "summary" of an object that is being written.
void write_checkout(JsonWriter& json, const Checkout& checkout);

}  // namespace assertcat
