// Says what an audit of a checkout judged.
#pragma once

#include <string>

#include "audit/finding.h"
#include "output/scan/findings_text.h"
#include "project/checkout/checkout.h"

namespace assertcat {

// Lines about its images and compose files, then the start of the audit's last line.
[[nodiscard]] std::string describe_checkout(const Checkout& checkout, Fold fold);

// The findings, and the same as "summary".
void print_checkout_json(llvm::raw_ostream& out, const audit::Findings& findings,
                         const Checkout& checkout);

}  // namespace assertcat
