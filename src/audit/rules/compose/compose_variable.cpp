#include <map>
#include <set>

#include <fmt/core.h>

#include "audit/compose_queries.h"
#include "audit/rules/rules.h"
#include "project/compose/shipped.h"
#include "support/text.h"

namespace assertcat::audit {
namespace {

void check_system(const compose::System& system, Findings& findings) {
  std::set<std::string_view> idle;
  for (const compose::Service& service : system.services) {
    if (!is_started(system, service)) idle.insert(service.name);
  }
  std::map<std::string_view, std::set<Location>> uses;
  std::set<std::string_view> required;
  for (const compose::UnsetVariable& use : system.unset_variables) {
    if (use.name == "PATH" || is_set_by_platform(use.name)) continue;
    if (use.is_required) required.insert(use.name);
    if (use.is_required || !idle.contains(use.service)) uses[use.name].insert(use.location);
  }
  std::set<std::string_view> passed;
  for (const compose::UnsetVariable& use : system.passed_variables) {
    if (use.name.starts_with("ANTITHESIS_") || idle.contains(use.service) ||
        uses.contains(use.name) || !passed.insert(use.name).second) {
      continue;
    }
    findings.push_back(
        {.place = {use.location},
         .message = fmt::format("{} is passed on from your shell, so it is unset on the platform",
                                use.name),
         .help = "Give it a value, here or in a file .env beside the compose file.",
         .severity = Severity::kWarning});
  }
  for (const auto& [name, places] : uses) {
    findings.push_back(
        {.place = {*places.begin()},
         .message = fmt::format(
             "nothing sets {} on the platform, so {}{}", name,
             required.contains(name) ? "Compose stops" : "it is empty there",
             places.size() > 1 ? fmt::format(" ({})", counted(places.size(), "use")) : ""),
         .help =
             fmt::format("Set it in a file .env beside the compose file, or give a default: "
                         "${{{0}:-VALUE}}. For the container's shell to expand it, write $${0}.",
                         name),
         .subjects = {std::string(name)}});
  }
}

void compare(const Facts& facts, Findings& findings) {
  for (const compose::System& system : facts.compose_files) check_system(system, findings);
}

}  // namespace

constinit const Rule kComposeVariable = {
    .id = "compose-variable",
    .severity = Severity::kError,
    .topic = Topic::kCompose,
    .summary = "A variable would have to come from your shell",
    .why =
        "The platform runs Compose with none of your shell's variables, so a file that works on "
        "your machine means something else there.",
    .details =
        "A variable is reported once, if it has no default and `.env` beside the compose file does "
        "not set it. It is not reported if a script, pipeline or Dockerfile of the checkout may "
        "fill it in first: with `envsubst`, `sed` or `docker compose config`, or by writing "
        "`.env`. A name with no value in `environment` is a warning.",
    .example_language = "yaml",
    .bad = "image: shop:${TAG}",
    .good = "image: shop:${TAG:-latest}",
    .compare = compare,
};

}  // namespace assertcat::audit
