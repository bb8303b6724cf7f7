// What the rules about compose files share. They name no service in a finding about a value, so
// that the copies of one anchor give one finding.
#pragma once

#include <string_view>

#include <llvm/ADT/STLFunctionalExtras.h>

#include "audit/facts.h"

namespace assertcat::audit {

// Of those that the platform starts.
void for_each_service(
    const Facts& facts,
    llvm::function_ref<void(const compose::System&, const compose::Service&)> visit);

[[nodiscard]] std::vector<const compose::Fault*> faults_of(const Facts& facts,
                                                           compose::Fault::Type type);

// Null if it is absent or empty, or rests on an unset variable.
[[nodiscard]] const compose::Value* known(const std::optional<compose::Value>& value);

[[nodiscard]] bool is_set_by_platform(std::string_view variable);

}  // namespace assertcat::audit
