#include <algorithm>
#include <map>

#include "audit/rules/rules.h"

namespace assertcat::audit {
namespace {

void compare(const Facts& facts, Findings& findings) {
  std::vector<TestTemplate> templates;
  std::map<std::string_view, Location> places;
  for (const Project& project : facts.projects) {
    for (const TestTemplate& folder : project.templates.templates) {
      templates.push_back(folder);
      places.try_emplace(folder.name, Location{project.scope.scan.image, folder.path});
    }
  }
  const auto drives = [](const TestCommand& command) { return keeps_timeline_busy(command.role); };
  for (const TestTemplate& merged : merge_templates(std::move(templates))) {
    if (std::ranges::any_of(merged.commands, drives)) continue;
    findings.push_back({.place = {places.at(merged.name)},
                        .message = merged.commands.empty()
                                       ? "this template has no command"
                                       : "this template has no driver or anytime_ command",
                        .help = "Add a parallel_driver_, serial_driver_, singleton_driver_ or "
                                "anytime_ command, unless another container has one for it."});
  }
}

}  // namespace

constinit const Rule kNoDriver = {
    .id = "no-driver",
    .severity = Severity::kWarning,
    .topic = Topic::kCommands,
    .suppression = Suppression::kNever,
    .premise = Premise::kNoDriver,
    .summary = "A test template has no driver or `anytime_` command",
    .why =
        "Drivers and `anytime_` commands are all that runs while faults are injected. Without one, "
        "the template does no work under faults.",
    .details =
        "Templates of one name merge across containers. If the driver is in another image, give "
        "both with `--image`.",
    .example_language = "text",
    .bad =
        "shop/first_stock.py\n"
        "shop/finally_count.py",
    .good =
        "shop/first_stock.py\n"
        "shop/parallel_driver_buy.py\n"
        "shop/finally_count.py",
    .compare = compare,
};

}  // namespace assertcat::audit
