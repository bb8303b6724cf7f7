#include "languages/python/sites/findings.h"

#include <algorithm>

#include <fmt/core.h>

#include "languages/python/python.h"

namespace assertcat::python {
namespace {

// For a place where we cannot tell which assertion is meant.
constexpr std::string_view kAnyAssertion = "assertions";

void name_the_scopes(const Node& call, Site& site) {
  Module& module = *call.module;
  for (int line = module.lines()[call.line].parent; line != kNoLine;
       line = module.lines()[line].parent) {
    if (!module.lines()[line].opens_scope()) continue;
    std::string& name =
        module.lines()[line].kind == LineKind::kDef ? site.function : site.class_name;
    if (name.empty()) name = module.defined_name(line);
  }
}

}  // namespace

void Findings::add_sites(const Chain& chain, const Reading& reading) {
  const Node& call = *chain.back().call;
  if (!is_in_catalog(call)) {
    if (!reading.rows.empty()) add_unresolved(chain, reading.call, {});
    return;
  }
  for (const Reading::Row& row : reading.rows) {
    Site site{.location = call.module->location_of(call),
              .message = row.message,
              .kind = row.form.kind,
              .assertion = kLanguage.spellings.find(row.call),
              .call = row.call,
              .via = std::string(chain.size() > 1 || call[0].text != row.call ? call[0].text : ""),
              .condition = reading.condition,
              .declares_itself = row.declares_itself,
              .left_out = row.form.left_out};
    name_the_scopes(call, site);
    site.platform_miss = platform_.miss(call, site, chain.size() > 1);
    found_.push_back({&call, std::move(site), row.is_conditional});
  }
}

void Findings::add_unresolved(const Chain& chain, std::string_view call, const Gap& gap) {
  const Node& outermost = *chain.back().call;
  if (gap.unknown_callee != nullptr && is_in_catalog(*gap.unknown_callee))
    return add_unresolved(*gap.unknown_callee, call, gap);
  if (!gap.messages.empty() && is_in_catalog(outermost))
    return unproved_.push_back({&outermost, call, gap});
  for (const Link& link : llvm::reverse(chain)) {
    if (!is_in_catalog(*link.call)) continue;
    return add_unresolved(
        *link.call, call,
        link.call == &outermost
            ? gap
            : Gap{fmt::format("the message comes from {}, which is not in the catalog",
                              place_of(outermost)),
                  "add that file"});
  }
}

void Findings::add_unresolved(const Node& at, std::string_view call, const Gap& gap) {
  if (!is_in_catalog(at)) return;
  const UnresolvedSite site{.location = at.module->location_of(at),
                            .call = call.empty() ? kAnyAssertion : call,
                            .reason = gap.reason,
                            .advice = std::string(gap.advice),
                            .culprit = gap.culprit != nullptr
                                           ? gap.culprit->module->location_of(*gap.culprit)
                                           : Location(),
                            .possible = {gap.messages.begin(), gap.messages.end()}};
  const auto [entry, is_new] = unresolved_.try_emplace(&at, site);
  if (is_new) return;
  // A call has one row. It tells of a way with no list of messages, if there is one.
  UnresolvedSite& kept = entry->second;
  std::vector<PossibleMessage> both;
  if (!kept.possible.empty() && !site.possible.empty())
    std::ranges::set_union(kept.possible, site.possible, std::back_inserter(both));
  const bool is_better =
      kept.possible.empty() == site.possible.empty() ? site < kept : site.possible.empty();
  if (is_better) kept = site;
  kept.possible = std::move(both);
}

void Findings::observe(const Node& at, Observation::Type type, const std::string& detail) {
  if (is_in_catalog(at))
    catalog_.observations.push_back({at.module->location_of(at), type, detail});
}

Catalog Findings::take() {
  const auto key = [](const Found& found) {
    return std::tie(found.site.location, found.site.message);
  };
  if (!std::ranges::is_sorted(found_, {}, key)) std::ranges::sort(found_, {}, key);
  // A guard that is unproved on one way to the assertion loses nothing if another way is proved.
  std::set<const Node*> has_unproved_way;
  for (const auto& [call, name, gap] : unproved_) {
    const Location location = call->module->location_of(*call);
    const auto is_listed = [&](const PossibleMessage& possible) {
      const auto same =
          std::ranges::equal_range(found_, std::tie(location, possible.message), {}, key);
      return std::ranges::any_of(same, [&](const Found& each) { return each.site.call == name; });
    };
    if (std::ranges::all_of(gap.messages, is_listed)) continue;
    add_unresolved(*call, name, gap);
    has_unproved_way.insert(call);
  }
  catalog_.sites.reserve(found_.size());
  for (auto first = found_.begin(); first != found_.end();) {
    const std::span same(first, std::find_if(first, found_.end(),
                                             [&](auto& each) { return key(each) != key(*first); }));
    // A message that is one kind or another, as run time decides, is really only one of them.
    if (std::ranges::any_of(same, [&](auto& each) { return each.site.kind != first->site.kind; }) &&
        std::ranges::any_of(same, &Found::is_conditional)) {
      add_unresolved(*first->call, first->site.call,
                     {"which kind of assertion this makes is decided at run time",
                      "give each kind a message and a call of its own"});
    } else {
      for (Found& each : same) {
        // The branch that we could not weigh may be the one that is taken instead.
        if (!each.is_conditional || !has_unproved_way.contains(each.call)) {
          catalog_.sites.push_back(std::move(each.site));
        } else if (auto& possible = unresolved_.at(each.call).possible; !possible.empty()) {
          const PossibleMessage dropped{each.site.message, each.site.kind};
          possible.insert(std::ranges::lower_bound(possible, dropped), dropped);
        }
      }
    }
    first += std::ssize(same);
  }
  for (auto& [node, site] : unresolved_) catalog_.unresolved.push_back(std::move(site));
  return std::move(catalog_);
}

}  // namespace assertcat::python
