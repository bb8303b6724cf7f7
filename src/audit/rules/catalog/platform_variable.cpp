#include <algorithm>

#include <fmt/core.h>

#include "audit/compose_queries.h"
#include "audit/dockerfile_lines.h"
#include "audit/rules/rules.h"

namespace assertcat::audit {
namespace {

Finding about_the_manifest_variable(const Project& project) {
  Finding finding{
      .message = fmt::format("the image sets {}, by which the platform gives the Python "
                             "SDK its own catalog and coverage table",
                             kManifestVariable),
      .help = "Remove that ENV line.",
      .severity = Severity::kWarning};
  const auto named = std::ranges::find_if(project.manifests, [&](const ManifestFacts& manifest) {
    return is_named_by_variable(project, manifest);
  });
  if (named != project.manifests.end() && !(project.registration && project.registration->is_run)) {
    finding.help = "Remove that ENV line, and declare the manifest when the container starts:";
    finding.paste = lines_to_register(named->folder, *project.scope.config);
    finding.paste_into = PasteInto::kDockerfile;
  }
  return finding;
}

void check(const Facts& /*facts*/, const Project& project, Findings& findings) {
  if (!project.scope.config) return;
  for (const auto& [name, value] : project.scope.config->environment) {
    if (value.empty()) continue;
    if (name == kManifestVariable) {
      findings.push_back(about_the_manifest_variable(project));
    } else if (is_set_by_platform(name)) {
      findings.push_back(
          {.message = fmt::format("the image sets {}, which is the platform's to set", name),
           .help = "Remove that ENV line. For a local run, set it when you start the container."});
    } else {
      continue;
    }
    findings.back().place.location.file = "/";
    findings.back().subjects = {name};
  }
}

void check_services(const Facts& facts, Findings& findings) {
  for_each_service(facts, [&](const compose::System& /*system*/, const compose::Service& service) {
    for (const auto& [name, value] : service.environment) {
      if (!value || !is_set_by_platform(name)) continue;
      findings.push_back(
          {.place = {value->location},
           .message = fmt::format("a service sets {}, which is the platform's to set", name),
           .help = "Remove it. For a local run, set it in an override file.",
           .severity = name == kManifestVariable ? Severity::kWarning : Severity::kError});
    }
  });
}

}  // namespace

constinit const Rule kPlatformVariable = {
    .id = "platform-variable",
    .severity = Severity::kError,
    .topic = Topic::kCatalog,
    .suppression = Suppression::kNever,
    .about = About::kVariable,
    .summary = "An image or a service sets a variable that the platform sets",
    .why =
        "If your value wins, what the platform meant to pass is lost without a word. If the "
        "platform's wins, the line does nothing.",
    .details =
        "It looks at an image's `ENV`, and at a service's `environment` and `env_file`. "
        "`ANTITHESIS_OUTPUT_DIR` and `ANTITHESIS_STOP_FAULTS` are errors. "
        "`ANTITHESIS_ASSERTION_CATALOG` is a warning: it costs either Python coverage or the "
        "manifest that it names.",
    .example_language = "dockerfile",
    .bad = "ENV ANTITHESIS_ASSERTION_CATALOG=/antithesis-manifest",
    .good = "ENTRYPOINT [\"/assertcat\", \"register\", \"/antithesis-manifest\", \"--\"]",
    .check = check,
    .compare = check_services,
};

}  // namespace assertcat::audit
