#include <algorithm>

#include <fmt/core.h>

#include "audit/rules/rules.h"
#include "support/text.h"
#include "trees/path.h"

namespace assertcat::audit {
namespace {

Finding link_to_link(const Project& project, const WalkEntry& entry) {
  Finding finding{.message = fmt::format("it links to {}, which is itself a link", entry.link),
                  .help = "Link straight to the real file or folder."};
  const auto link = std::ranges::find(project.ignored_links, entry.path, &IgnoredLink::path);
  if (link != project.ignored_links.end()) {
    finding.help.back() = ':';
    finding.paste = {fmt::format("{}ln -sfn {} {}", project.scope.is_plain_folder ? "" : "RUN ",
                                 shell_word(link->real_target),
                                 shell_word(join_path(project.scope.catalog, entry.path)))};
    finding.paste_into = PasteInto::kDockerfileAsRoot;
  }
  return finding;
}

Finding dangling(const WalkEntry& entry) {
  Finding finding{.message = fmt::format("it links to {}, which does not exist", entry.link),
                  .help = "Copy the target into the image, correct the link, or remove it."};
  if (contains(entry.link, "*")) {
    finding.help = "The pattern matched nothing when `ln` ran. Copy the files in before that step.";
  } else if (!entry.link.starts_with('/')) {
    finding.help =
        "A relative target starts at the catalog, not where `ln` ran. Give an absolute one.";
  }
  return finding;
}

void check(const Facts& /*facts*/, const Project& project, Findings& findings) {
  for (const WalkEntry& entry : project.walk.entries) {
    if (!entry.ignored || !entry.is_top_level()) continue;
    if (entry.ignored == Ignored::kDangling) {
      findings.push_back(dangling(entry));
    } else if (entry.ignored == Ignored::kSecondSymlink) {
      findings.push_back(link_to_link(project, entry));
    } else if (entry.ignored == Ignored::kLoop) {
      findings.push_back(
          {.message = fmt::format("it links to {}, and the links go round in a loop", entry.link),
           .help = "Link to the real file or folder, by its absolute path."});
    } else {
      continue;
    }
    findings.back().place.location.file = entry.path;
  }
}

}  // namespace

constinit const Rule kBrokenEntry = {
    .id = "broken-entry",
    .severity = Severity::kError,
    .topic = Topic::kCatalog,
    .suppression = Suppression::kNever,
    .premise = Premise::kTarget,
    .about = About::kLink,
    .summary = "An entry of the catalog dangles, loops or links to a link",
    .why =
        "The platform follows one link from the catalog and no more. Whatever this entry was meant "
        "to bring in is not cataloged.",
    .details =
        "It applies to the entries directly in the catalog. A link further down matters only where "
        "it hides assertions: see `hidden-assertions`.",
    .example_language = "dockerfile",
    .bad = "RUN ln -s /app/v2 /app/current && ln -s /app/current /opt/antithesis/catalog/app",
    .good = "RUN ln -s /app/v2 /opt/antithesis/catalog/app",
    .check = check,
};

}  // namespace assertcat::audit
