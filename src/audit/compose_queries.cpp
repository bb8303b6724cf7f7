#include "audit/compose_queries.h"

#include "project/compose/shipped.h"

namespace assertcat::audit {

void for_each_service(
    const Facts& facts,
    llvm::function_ref<void(const compose::System&, const compose::Service&)> visit) {
  for (const compose::System& system : facts.compose_files) {
    for (const compose::Service& service : system.services) {
      if (is_started(system, service)) visit(system, service);
    }
  }
}

std::vector<const compose::Fault*> faults_of(const Facts& facts, compose::Fault::Type type) {
  std::vector<const compose::Fault*> found;
  for (const compose::System& system : facts.compose_files) {
    for (const compose::Fault& fault : system.faults) {
      if (fault.type == type) found.push_back(&fault);
    }
  }
  return found;
}

const compose::Value* known(const std::optional<compose::Value>& value) {
  return value && !value->text.empty() && !value->lacks_variable ? &*value : nullptr;
}

bool is_set_by_platform(std::string_view variable) {
  return variable == "ANTITHESIS_OUTPUT_DIR" || variable == kManifestVariable ||
         variable == "ANTITHESIS_STOP_FAULTS";
}

}  // namespace assertcat::audit
