#include <algorithm>

#include <fmt/core.h>

#include "audit/compose_queries.h"
#include "audit/rules/rules.h"
#include "support/text.h"

namespace assertcat::audit {
namespace {

void compare(const Facts& facts, Findings& findings) {
  for_each_service(facts, [&](const compose::System& /*system*/, const compose::Service& service) {
    const auto is_bad = [](const compose::Value* name) {
      return name != nullptr && contains(name->text, "_");
    };
    const compose::Value* host = known(service.hostname);
    const compose::Value* container = known(service.container_name);
    if (!is_bad(host) && !is_bad(container)) return;
    Finding& finding = findings.emplace_back();
    const auto correct = [&](std::string_view key, std::string name) {
      std::ranges::replace(name, '_', '-');
      finding.paste.push_back(fmt::format("{}: {}", key, name));
    };
    if (is_bad(host)) correct("hostname", host->text);
    if (is_bad(container)) correct("container_name", container->text);
    const compose::Value& name = is_bad(host) ? *host : *container;
    finding.place = {name.location};
    finding.message =
        fmt::format("{} is no valid host name: it has an underscore", in_quotes(name.text));
    finding.help = "Use a hyphen, here and wherever the name is used:";
    if (!is_bad(host)) finding.severity = Severity::kWarning;
  });
}

}  // namespace

constinit const Rule kComposeHostname = {
    .id = "compose-hostname",
    .severity = Severity::kError,
    .topic = Topic::kCompose,
    .summary = "A host name has an underscore",
    .why =
        "DNS has no underscores in host names, and on the platform other services may fail to find "
        "this one.",
    .details = "It is an error in `hostname`, and a warning in `container_name`.",
    .example_language = "yaml",
    .bad = "hostname: main_db",
    .good = "hostname: main-db",
    .compare = compare,
};

}  // namespace assertcat::audit
