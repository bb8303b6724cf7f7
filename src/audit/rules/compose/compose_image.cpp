#include <algorithm>
#include <map>

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

#include "audit/compose_queries.h"
#include "audit/rules/rules.h"
#include "support/text.h"
#include "trees/path.h"

namespace assertcat::audit {
namespace {

constexpr std::string_view kRemovePolicy =
    "Remove `pull_policy`. The platform pulls every image beforehand.";

void check_name(const compose::Service& service, Findings& findings) {
  if (!service.image && service.build) {
    findings.push_back(
        {.place = {service.location},
         .message = fmt::format("the service {} has no `image`, and the platform builds none",
                                in_quotes(service.name)),
         .help = "Name the image that you push. Only snouty finds it without:",
         .paste = {fmt::format("image: {}:latest", llvm::StringRef(service.name).lower())},
         .severity = Severity::kWarning});
  } else if (!service.image) {
    findings.push_back(
        {.place = {service.location},
         .message = fmt::format("the service {} has no `image`", in_quotes(service.name)),
         .help = "Name the image that it runs."});
  }
  const compose::Value* image = known(service.image);
  if (image == nullptr) return;
  const auto [name, digest] = llvm::StringRef(image->text).split('@');
  if (digest.empty() || !contains(file_name_of(name), ":")) return;
  findings.push_back(
      {.place = {image->location},
       .message = "this image has both a tag and a digest, a form that the platform has refused",
       .help = "The digest alone names the same image:",
       .paste = {fmt::format("image: {}@{}", name.rsplit(':').first.str(), digest.str())},
       .severity = Severity::kWarning,
       .culprit = Location{.file = image->location.file}});
}

void check_platform(const compose::Service& service, Findings& findings) {
  const compose::Value* platform = known(service.platform);
  if (platform == nullptr || platform->text == "linux" || contains(platform->text, "amd64") ||
      contains(platform->text, "x86_64"))
    return;
  findings.push_back(
      {.place = {platform->location},
       .message = fmt::format("the platform runs only amd64, not {}", in_quotes(platform->text)),
       .help = "Write instead:",
       .paste = {"platform: linux/amd64"}});
}

void compare(const Facts& facts, Findings& findings) {
  std::map<const compose::System*, Location> first_harmless;
  for_each_service(facts, [&](const compose::System& system, const compose::Service& service) {
    check_name(service, findings);
    check_platform(service, findings);
    const compose::Value* policy = known(service.pull_policy);
    if (policy == nullptr) return;
    if (llvm::is_contained<std::string_view>({"never", "missing", "if_not_present"},
                                             policy->text)) {
      Location& first = first_harmless.try_emplace(&system, policy->location).first->second;
      first = std::min(first, policy->location);
      return;
    }
    findings.push_back(
        {.place = {policy->location},
         .message = fmt::format(
             "`pull_policy: {}` needs a registry or a build, and a test has neither", policy->text),
         .help = std::string(kRemovePolicy)});
  });
  for (const auto& [system, location] : first_harmless) {
    findings.push_back({.place = {location},
                        .message = "the platform advises against any `pull_policy`",
                        .help = std::string(kRemovePolicy),
                        .severity = Severity::kNote});
  }
}

}  // namespace

constinit const Rule kComposeImage = {
    .id = "compose-image",
    .severity = Severity::kError,
    .topic = Topic::kCompose,
    .summary = "A service's image is one that the platform cannot get or run",
    .why =
        "The platform pulls each image by its name before a test, which then runs on amd64 with no "
        "internet. A service with no image to run keeps the whole system from starting.",
    .details =
        "Errors: neither `image` nor `build`, a `platform` that is not amd64, and a `pull_policy` "
        "that pulls or builds. Warnings, since snouty launches them but other ways do not: `build` "
        "with no `image`, and `name:tag@sha256:...`. Any other `pull_policy` gives one note for "
        "the file.",
    .example_language = "yaml",
    .bad =
        "db:\n"
        "  image: postgres:17\n"
        "  pull_policy: always",
    .good =
        "db:\n"
        "  image: postgres:17",
    .compare = compare,
};

}  // namespace assertcat::audit
