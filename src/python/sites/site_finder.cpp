#include "python/sites/site_finder.h"

#include <algorithm>
#include <tuple>

#include <fmt/core.h>

#include "python/bounds.h"
#include "python/sites/sdk_call.h"
#include "python/sites/sdk_uses.h"

namespace assertcat::python {
namespace {

using enum NodeKind;

// For a place where we cannot tell which assertion is meant.
constexpr std::string_view kAnyAssertion = "assertions";

std::string name_of_function(const Node& function) {
  return function.is(kLambda) ? "this lambda" : fmt::format("`{}`", function.text);
}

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

// False if Python would refuse these arguments for that method.
bool could_call(const Node& call, const Node& method) {
  if (call.find_child(kStarred) != nullptr || call.find_child(kDoubleStarred) != nullptr)
    return true;
  size_t required = 0;
  size_t allowed = 0;
  for (const Node* parameter : method.children) {
    if (!parameter->is(kParameter)) continue;
    if (parameter->style == Style::kRest || parameter->style == Style::kRestKeywords) return true;
    ++allowed;
    required += parameter->assigned() == nullptr ? 1 : 0;
  }
  const auto is_accepted = [&](const Node* argument) {
    return !argument->is(kKeyword) || std::ranges::any_of(method.children, [&](auto* each) {
      return each->text == argument->text;
    });
  };
  const size_t given = call.children.size() - (has_decorator(method, "staticmethod") ? 1 : 0);
  return required <= given && given <= allowed && std::ranges::all_of(call.children, is_accepted);
}

}  // namespace

Catalog SiteFinder::find(std::span<Module* const> modules) {
  UseFinder finder(evaluator_, [](const Value& value) {
    return value.is_an_assertion || !assertion_name(value).empty();
  });
  for (Module* module : modules) {
    for (const Node* escape : look_for_assertions(*module, evaluator_, finder)) {
      add_unresolved(*escape, kAnyAssertion,
                     "the SDK's module is passed on as a value, so its calls cannot be followed; "
                     "import it where it is used");
    }
    for (const Node* call : find_setup_complete(*module, evaluator_)) {
      observe(*call, Observation::Type::kSetupComplete, "it calls setup_complete");
    }
  }
  const Uses uses = finder.finish();
  for (const Node* call : uses.calls) follow(*call);
  for (const Node* member : uses.possible) {
    add_unresolved(
        *member, kAnyAssertion,
        fmt::format("{} may be an assertion, but the class of {} is not evident; annotate it",
                    quote(*member), quote((*member)[0])));
  }
  for (const Node* escape : uses.escapes) {
    std::string_view name;
    for (const Value& value : evaluator_.possible_values(*escape)) {
      if (name.empty()) name = assertion_name(evaluator_.target_of(value));
    }
    add_unresolved(*escape, name,
                   escape->is(kUnparsed)
                       ? std::string(escape->text)
                       : fmt::format("{} is passed on as a value, so its calls cannot be followed; "
                                     "call it by name",
                                     quote(*escape)));
  }
  keep_consistent_sites();
  for (auto& [node, site] : unresolved_) catalog_.unresolved.push_back(std::move(site));
  return std::move(catalog_);
}

void SiteFinder::follow(const Node& sdk_call) {
  std::vector<Chain> pending = {{{&sdk_call}}};
  std::map<const Node*, size_t> paths;
  while (!pending.empty()) {
    const Chain chain = std::move(pending.back());
    pending.pop_back();
    const Node& outermost = *chain.back().call;
    if (chain.size() > kMaxWrapperDepth || ++paths[&outermost] > kMaxPathsPerCaller) {
      add_unresolved(chain, {},
                     "the wrappers nest deeper, or in more ways, than the limit of 1,000");
      continue;
    }
    const Reading reading = read_chain(evaluator_, chain);
    if (!reading.fault.empty()) observe(sdk_call, Observation::Type::kBadCall, reading.fault);
    if (!reading.fault_before_0_4.empty()) {
      observe(sdk_call, Observation::Type::kNeedsNewerSdk, reading.fault_before_0_4);
    }
    // Outside the catalog nothing is reported, so the search goes on to the callers inside it.
    const bool callers_may_help = reading.needs != nullptr &&
                                  body_of(*reading.needs).encloses(scope_of(outermost)) &&
                                  (!reading.is_runtime || !evaluator_.is_in_catalog(outermost));
    if (reading.reason.empty()) {
      add_sites(chain, reading);
    } else if (callers_may_help) {
      extend(chain, reading, pending);
    } else {
      if (reading.has_doubtful_guard) in_doubt_.insert(&outermost);
      add_unresolved(chain, reading.call, reading.reason);
    }
  }
}

void SiteFinder::extend(const Chain& chain, const Reading& reading, std::vector<Chain>& pending) {
  const Node& wrapper = *next_wrapper(*chain.back().call, reading.needs);
  const auto give_up = [&](const std::string& why) {
    add_unresolved(chain, reading.call,
                   fmt::format("the message comes from the callers of {}, {}",
                               name_of_function(wrapper), why));
  };
  const Node* decorator = evaluator_.opaque_decorator(wrapper);
  if (decorator != nullptr) {
    give_up(fmt::format("whose decorator {} may change it; assert in a plain function",
                        quote(*decorator)));
    if (evaluator_.is_in_catalog(wrapper)) return;
  }
  const Uses& uses = uses_of(wrapper);
  if (!uses.escapes.empty()) {
    const Node& escape = *uses.escapes.front();
    give_up(escape.is(kUnparsed)
                ? fmt::format("and at {} {}", place_of(escape), escape.text)
                : fmt::format("which is passed on as a value at {}; call it by name",
                              place_of(escape)));
  }
  for (const Node* escape :
       evaluator_.is_in_catalog(wrapper) ? std::vector<const Node*>() : uses.escapes) {
    add_unresolved(*escape, reading.call,
                   fmt::format("the wrapper {} is passed on as a value; call it by name",
                               name_of_function(wrapper)));
  }
  bool has_caller = false;
  for (const Node* member : uses.possible) {
    if (member->is_child(kCall, 0) && !could_call(*member->parent, wrapper)) continue;
    has_caller = has_caller || evaluator_.is_in_catalog(*member);
    add_unresolved(
        *member, reading.call,
        fmt::format(
            "this may be the wrapper at {}, but the class of {} is not evident; annotate it",
            place_of(wrapper), quote((*member)[0])));
  }
  for (const Node* call : uses.calls) {
    if (std::ranges::any_of(chain, [&](const Link& link) { return link.call == call; })) continue;
    if (decorator != nullptr) {
      add_unresolved(
          *call, reading.call,
          fmt::format("the decorator of {} may change the message", name_of_function(wrapper)));
      continue;
    }
    Chain& longer = pending.emplace_back(chain);
    longer.back().function = &wrapper;
    bool is_in_cycle = false;
    for (Link& link : longer) {
      is_in_cycle = is_in_cycle || body_of(*link.function) == scope_of(*call).function();
      link.is_recursive = link.is_recursive || is_in_cycle;
    }
    has_caller = has_caller || !is_in_cycle;
    longer.push_back({call});
  }
  const bool closes_cycle = std::ranges::any_of(chain, &Link::is_recursive);
  if (!has_caller && !closes_cycle) {
    const bool is_implicit = wrapper.text.starts_with("__") && wrapper.text != "__init__";
    give_up(is_implicit
                ? "which Python calls by itself; assert in a function that is called by name"
                : "and none is in sight; add the files that call it to the catalog");
  }
}

// A nested function may use the parameters of the one around it. Where we see all of its calls, the
// way out leads through those, and past their guards.
const Node* SiteFinder::next_wrapper(const Node& call, const Node* needed) {
  const Node& nearest = scope_of(call).function().definition();
  if (&nearest == needed || nearest.is(kUnparsed) || !decorators_of(nearest).empty()) return needed;
  const Uses& uses = uses_of(nearest);
  const auto is_inside = [&](const Node* each) {
    return body_of(*needed).encloses(scope_of(*each));
  };
  const bool is_local =
      !uses.calls.empty() && uses.escapes.empty() && std::ranges::all_of(uses.calls, is_inside);
  return is_local ? &nearest : needed;
}

const Uses& SiteFinder::uses_of(const Node& function) {
  const auto [entry, is_new] = uses_.try_emplace(&function);
  if (is_new) {
    UseFinder finder(evaluator_, [&](const Value& value) {
      return value.is(Type::kFunction) && value.node == &function;
    });
    finder.search_for(function);
    entry->second = finder.finish();
  }
  return entry->second;
}

void SiteFinder::add_sites(const Chain& chain, const Reading& reading) {
  const Node& call = *chain.back().call;
  if (!evaluator_.is_in_catalog(call)) {
    if (!reading.rows.empty()) add_unresolved(chain, reading.call, "");
    return;
  }
  for (const Reading::Row& row : reading.rows) {
    Site site{.location = call.module->location_of(call.begin),
              .message = row.message,
              .kind = row.kind,
              .assertion = find_assertion(Language::kPython, row.call),
              .call = row.call,
              .via = std::string(chain.size() > 1 || call[0].text != row.call ? call[0].text : ""),
              .condition = reading.condition,
              .declares_itself = row.declares_itself,
              .left_out = row.left_out};
    name_the_scopes(call, site);
    site.platform_miss = platform_.miss(call, site, chain.size() > 1);
    found_.push_back({&call, std::move(site), row.is_conditional});
  }
}

// At the outermost call that lies in the catalog.
void SiteFinder::add_unresolved(const Chain& chain, std::string_view call,
                                const std::string& reason) {
  const Node& outermost = *chain.back().call;
  for (const Link& link : llvm::reverse(chain)) {
    if (!evaluator_.is_in_catalog(*link.call)) continue;
    add_unresolved(
        *link.call, call,
        link.call == &outermost
            ? reason
            : fmt::format("the message comes from {}, which is not in the catalog; add that file",
                          place_of(outermost)));
    return;
  }
}

void SiteFinder::add_unresolved(const Node& at, std::string_view call, std::string reason) {
  if (!evaluator_.is_in_catalog(at)) return;
  UnresolvedSite site{at.module->location_of(at.begin), call.empty() ? kAnyAssertion : call,
                      Language::kPython, std::move(reason)};
  const auto [entry, is_new] = unresolved_.try_emplace(&at, site);
  entry->second = std::min(entry->second, site);
}

void SiteFinder::observe(const Node& at, Observation::Type type, const std::string& detail) {
  if (!evaluator_.is_in_catalog(at)) return;
  catalog_.observations.push_back({at.module->location_of(at.begin), type, detail});
}

// A message that is one kind or another, as run time decides, is really only one of them.
void SiteFinder::keep_consistent_sites() {
  const auto key = [](const Found& found) {
    return std::tie(found.site.location, found.site.message);
  };
  const auto is_before = [&](const Found& a, const Found& b) { return key(a) < key(b); };
  if (!std::ranges::is_sorted(found_, is_before)) std::ranges::sort(found_, is_before);
  catalog_.sites.reserve(found_.size());
  for (auto first = found_.begin(); first != found_.end();) {
    const auto end =
        std::find_if(first, found_.end(), [&](auto& each) { return key(each) != key(*first); });
    const bool kinds_differ =
        std::any_of(first, end, [&](auto& each) { return each.site.kind != first->site.kind; });
    if (kinds_differ && std::any_of(first, end, [](auto& each) { return each.is_conditional; })) {
      add_unresolved(*first->call, first->site.call,
                     "which kind of assertion this makes is decided at run time; give each kind a "
                     "message and a call of its own");
    } else {
      for (auto each = first; each != end; ++each) {
        // The branch that we could not weigh may be the one that is taken instead.
        if (each->is_conditional && in_doubt_.contains(each->call)) continue;
        catalog_.sites.push_back(std::move(each->site));
      }
    }
    first = end;
  }
}

}  // namespace assertcat::python
