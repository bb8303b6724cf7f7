#include <fmt/core.h>

#include "audit/compose_queries.h"
#include "audit/rules/rules.h"
#include "support/text.h"

namespace assertcat::audit {
namespace {

void compare(const Facts& facts, Findings& findings) {
  for_each_service(facts, [&](const compose::System& /*system*/, const compose::Service& service) {
    const compose::Value* driver = known(service.logging_driver);
    if (driver == nullptr) return;
    findings.push_back({.place = {driver->location},
                        .message = fmt::format("the logging driver {} replaces the platform's",
                                               in_quotes(driver->text)),
                        .help = "Remove `logging`."});
  });
}

}  // namespace

constinit const Rule kComposeLogging = {
    .id = "compose-logging",
    .severity = Severity::kError,
    .topic = Topic::kCompose,
    .summary = "A service sets a logging driver",
    .why =
        "The platform collects what a container prints through a driver of its own. With another, "
        "that output is missing from the reports.",
    .details = "Any `driver` under `logging` is reported.",
    .example_language = "yaml",
    .bad =
        "db:\n"
        "  image: postgres:17\n"
        "  logging: {driver: none}",
    .good =
        "db:\n"
        "  image: postgres:17",
    .compare = compare,
};

}  // namespace assertcat::audit
