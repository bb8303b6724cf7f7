#include <fmt/core.h>

#include "audit/compose_queries.h"
#include "audit/rules/rules.h"
#include "support/text.h"

namespace assertcat::audit {
namespace {

void check_network(const compose::System& system, const std::string& name, Findings& findings) {
  const auto found = system.networks.find(name);
  if (found == system.networks.end()) return;
  if (const std::optional<Location>& place = found->second.external) {
    findings.push_back(
        {.place = {*place},
         .message = fmt::format("the network {} is external, and a test has no network but its own",
                                in_quotes(name)),
         .help = "Remove `external`, so that Compose makes the network."});
  }
  if (const std::optional<Location>& place = found->second.internal) {
    findings.push_back({.place = {*place},
                        .message = "an internal network is cut off from the platform's",
                        .help = "Remove `internal`. A test has no internet anyway."});
  }
}

void compare(const Facts& facts, Findings& findings) {
  for_each_service(facts, [&](const compose::System& system, const compose::Service& service) {
    if (service.networks.empty() && !service.network_mode)
      check_network(system, "default", findings);
    for (const auto& [name, aliases] : service.networks) check_network(system, name, findings);
  });
}

}  // namespace

constinit const Rule kComposeNetwork = {
    .id = "compose-network",
    .severity = Severity::kError,
    .topic = Topic::kCompose,
    .summary = "A network is internal or external",
    .why =
        "An external network does not exist on the platform, and an internal one breaks its "
        "services' connections.",
    .details = "Only a network that some service joins is reported.",
    .example_language = "yaml",
    .bad =
        "networks:\n"
        "  default:\n"
        "    internal: true",
    .good =
        "networks:\n"
        "  default: {}",
    .compare = compare,
};

}  // namespace assertcat::audit
