#include <algorithm>

#include <fmt/core.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringExtras.h>

#include "audit/queries.h"
#include "audit/rules/rules.h"

namespace assertcat::audit {
namespace {

// The macros of C, C++ and Rust take only constant messages, and compile a declaration in.
bool compiler_declares(const UnresolvedSite& site) {
  return site.language->form == Language::Form::kBuilt &&
         site.language->declarer != Language::Declarer::kInstrumentor &&
         !llvm::StringRef(site.call).contains_insensitive("raw");
}

Finding finding_for(const UnresolvedSite& site, const Facts& facts) {
  const llvm::StringRef advice =
      site.advice.empty() ? site.language->advice : std::string_view(site.advice);
  const std::string_view call = site.call.empty() ? "a macro" : site.call;
  Finding finding{
      .place = {site.location},
      .message = fmt::format("this call of {} cannot be cataloged: {}", call, site.reason),
      .help = llvm::toUpper(advice.front()) + advice.drop_front().str() + '.'};
  if (facts.checkout != nullptr && compiler_declares(site)) {
    finding.message = fmt::format("this call of {} was not checked: {}", call, site.reason);
    finding.severity = Severity::kNote;
  }
  if (!site.culprit.file.empty()) finding.culprit = site.culprit;
  return finding;
}

void check(const Facts& facts, const Project& project, Findings& findings) {
  if (project.catalog.unresolved.empty() && project.outside.unresolved.empty()) return;
  // The first site of a message decides its kind in a manifest.
  llvm::DenseMap<llvm::StringRef, Kind> declared;
  for (const Site& site : project.catalog.sites) {
    if (site.in_manifest()) declared.try_emplace(site.message, site.kind);
  }
  const auto is_declared = [&](const PossibleMessage& possible) {
    const auto found = declared.find(possible.message);
    return found != declared.end() && found->second == possible.kind;
  };
  const std::set<Location> bad_calls = bad_calls_of(project);
  for (const Catalog* catalog : {&project.catalog, &project.outside}) {
    for (const UnresolvedSite& site : catalog->unresolved) {
      if (site.left_out != LeftOut::kNo || bad_calls.contains(site.location)) continue;
      if (site.possible.empty() || !std::ranges::all_of(site.possible, is_declared))
        findings.push_back(finding_for(site, facts));
    }
  }
}

}  // namespace

constinit const Rule kDynamicMessage = {
    .id = "dynamic-message",
    .severity = Severity::kWarning,
    .topic = Topic::kAssertions,
    .summary = "An assertion's message cannot be known without running it",
    .why =
        "Unless it is a macro of C, C++ or Rust, no catalog can declare this assertion, so nothing "
        "fails if it is never reached. Each different message also becomes a property of its own.",
    .details =
        "Constants, simple string operations, loops over literals and wrappers are followed. The "
        "message says what stopped that here. Calls that one condition or one wrapper stops are "
        "one finding. A call "
        "is not reported if every message that it may have is in the manifest anyway, with the "
        "same "
        "kind, or if it is in code that no program is built from, such as a Go test. `assertcat "
        "list` "
        "shows them all. In a checkout it is a note for the macros of C, C++ and Rust.",
    .example_language = "python",
    .bad = "always(ok, f\"order {order.id} was paid\", {})",
    .good = "always(ok, \"every order was paid\", {\"order\": order.id})",
    .check = check,
};

}  // namespace assertcat::audit
