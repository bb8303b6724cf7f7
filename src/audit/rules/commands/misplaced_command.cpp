#include <fmt/core.h>

#include "audit/rules/rules.h"
#include "trees/path.h"

namespace assertcat::audit {
namespace {

void check(const Facts& /*facts*/, const Project& project, Findings& findings) {
  for (const std::string& path : project.commands_elsewhere) {
    findings.push_back({.place = {{.file = path}},
                        .message = fmt::format("the command lies outside {}", kDefaultTemplates),
                        .help = fmt::format("Move it into a subfolder of that, such as {}.",
                                            join_path(kDefaultTemplates, "main"))});
  }
  for (const StrayEntry& stray : project.templates.strays) {
    if (stray.type != StrayEntry::Type::kMisplaced) continue;
    const bool is_too_deep = !stray.detail.empty();
    findings.push_back({.place = {{.file = stray.path}},
                        .message = is_too_deep ? "the command lies in a subfolder of its template"
                                               : "the command lies in no template",
                        .help = is_too_deep
                                    ? fmt::format("Move it up into {}. If it is no command, start "
                                                  "its folder's name with helper_.",
                                                  stray.detail)
                                    : fmt::format("Move it into a subfolder, such as {}.",
                                                  join_path(parent_of(stray.path), "main"))});
  }
}

}  // namespace

constinit const Rule kMisplacedCommand = {
    .id = "misplaced-command",
    .severity = Severity::kError,
    .topic = Topic::kCommands,
    .suppression = Suppression::kInTheFile,
    .premise = Premise::kEntry,
    .about = About::kLink,
    .summary = "A test command is not directly in a template",
    .why =
        "The platform looks for commands only at /opt/antithesis/test/v1/TEMPLATE/COMMAND, so this "
        "one never runs.",
    .details =
        "In a template's subfolder, a file counts as a command if it is executable or has a "
        "driver's prefix, and no command links to it or names it. Folders whose names start with "
        "`helper_` are left alone. In an image with no template, it also looks in folders such as "
        "/opt/antithesis/test and /opt/antithesis/tests.",
    .example_language = "dockerfile",
    .bad = "COPY parallel_driver_buy.py /opt/antithesis/test/v1/",
    .good = "COPY parallel_driver_buy.py /opt/antithesis/test/v1/shop/",
    .check = check,
};

}  // namespace assertcat::audit
