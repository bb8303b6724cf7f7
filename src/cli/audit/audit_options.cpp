#include "cli/audit/audit_options.h"

#include <llvm/ADT/STLExtras.h>

namespace assertcat::cli {

Usage AuditOptions::usage() {
  Usage usage{
      .name = "audit",
      .summary = "Find what is wrong with the catalog, its assertions and the test templates",
      .examples =
          "  assertcat audit .                       in a checkout, before anything is built\n"
          "  assertcat audit . --since origin/main   only what this branch makes new\n"
          "  assertcat audit app.tar                 a saved image\n"
          "  assertcat audit Dockerfile              the image that it would make\n"
          "  assertcat audit --root /                as a Dockerfile's last step\n"
          "  assertcat audit src/ --templates tests/antithesis/\n"
          "  assertcat audit . --baseline manifest/ --format github",
      .formats = {"text", "json", "sarif", "github", "markdown"}};
  input.add_tree_options(usage);
  usage.options.insert(
      usage.options.end(),
      {
          {.names = "--templates",
           .value_name = "DIR",
           .help = "A test template, or a folder of them (repeatable)",
           .target = &templates,
           .setting = "templates"},
          {.names = "--baseline",
           .value_name = "MANIFEST",
           .help = "Report how the properties differ from this manifest's",
           .target = &baseline,
           .setting = "baseline"},
          {"--since", "REVISION",
           "Report only what is new since this branch left that Git revision, and how the "
           "properties differ",
           &since},
          {"--staged", "", "Judge what is staged, and report only what committing it makes new",
           &staged},
          {"--select", "RULE,...", "Apply only these rules; `assertcat explain` lists them",
           &selected},
          {"--ignore", "RULE,...", "Do not apply these rules", &ignored},
          {.target = &selected_by_file, .setting = "select"},
          {.target = &ignored_by_file, .setting = "ignore"},
          {.names = "--strict",
           .help = "Exit 1 for warnings too",
           .target = &strict,
           .setting = "strict"},
      });
  input.add_scan_options(usage);
  input.reads_programs = true;
  return usage;
}

audit::Rules AuditOptions::rules() const {
  const audit::Rules only = audit::rules_named(selected.empty() ? selected_by_file : selected);
  const bool file_decides = selected.empty() && ignored.empty();
  const audit::Rules without = audit::rules_named(file_decides ? ignored_by_file : ignored);
  audit::Rules rules;
  for (const audit::Rule* rule : audit::all_rules()) {
    if ((only.empty() || llvm::is_contained(only, rule)) && !llvm::is_contained(without, rule)) {
      rules.push_back(rule);
    }
  }
  return rules;
}

}  // namespace assertcat::cli
