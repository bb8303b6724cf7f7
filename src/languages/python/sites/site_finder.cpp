#include "languages/python/sites/site_finder.h"

#include <algorithm>

#include <fmt/core.h>

#include "languages/python/resolve/use_effects.h"
#include "languages/python/sites/findings.h"
#include "languages/python/sites/sdk_call.h"
#include "languages/python/sites/sdk_uses.h"

namespace assertcat::python {
namespace {

using enum NodeKind;

constexpr std::string_view kCallByName = "call it by name";
constexpr std::string_view kUsePlainFunction = "assert in a plain function";

std::string name_of_function(const Node& function) {
  return function.is(kLambda) ? "this lambda" : fmt::format("`{}`", function.text);
}

// Its reason is a clause about a wrapper.
Gap describe(const Escape& escape) {
  const std::string place = place_of(*escape.node);
  using enum Escape::Type;
  switch (escape.type) {
    case kPassedOn:
      return {fmt::format("which is passed on as a value at {}", place), kCallByName};
    case kModulePassedOn:
      return {fmt::format("whose module is passed on as a value at {}", place),
              "import it where it is used"};
    case kLookedUp:
      return {fmt::format("which {} at {} may look up by its name", quote(*escape.node), place),
              kCallByName};
    case kGivenToLibrary:
      return {fmt::format("whose object is given at {} to a library that may call it", place),
              kUsePlainFunction};
    case kLibraryBase:
      return {fmt::format("which the base class {} may call", quote(*escape.node)),
              kUsePlainFunction};
    case kCalledByPython:
      return {"which Python calls by itself", "assert in a function that is called by name"};
    case Escape::Type::kUnparsed:
      return {fmt::format("and at {} {}", place, escape.node->text)};
  }
  return {};
}

Chain extended(const Chain& chain, const Node& wrapper, const Node& call) {
  Chain longer = chain;
  longer.back().function = &wrapper;
  bool is_in_cycle = false;
  const Scope caller = scope_of(call).function();
  for (Link& link : longer) {
    is_in_cycle = is_in_cycle || body_of(*link.function) == caller;
    link.is_recursive = link.is_recursive || is_in_cycle;
  }
  longer.push_back({&call});
  return longer;
}

class SiteFinder {
 public:
  explicit SiteFinder(Project& project) : resolver_(project), findings_(project) {}

  Catalog find(std::span<Module* const> modules) {
    for (Module* module : modules) {
      for (const Node* call : find_setup_complete(resolver_, *module)) {
        findings_.observe(*call, Observation::Type::kSetupComplete, "it calls setup_complete");
      }
    }
    const Uses uses = find_assertion_uses(resolver_, memory_, modules);
    for (const Escape& escape : uses.escapes) report(escape);
    findings_.reserve(uses.calls.size());
    for (const Node* call : uses.calls) {
      if (!resolver_.project.needs_other_files()) follow(*call);
    }
    return findings_.take();
  }

 private:
  void report(const Escape& escape) {
    const Node& node = *escape.node;
    std::string_view name;
    for (const Value& value : resolver_.names.resolve(node))
      name = std::max(name, assertion_name(value));
    const std::string what = escape.type == Escape::Type::kModulePassedOn
                                 ? "a module that holds assertions"
                                 : quote(node);
    findings_.add_unresolved(
        node, name,
        node.is(kUnparsed) ? Gap{std::string(node.text)}
        : escape.type == Escape::Type::kLookedUp
            ? Gap{fmt::format("{} may look an assertion up by its name", what), kCallByName}
            : Gap{fmt::format("{} is passed on as a value, so its calls cannot be followed", what),
                  kCallByName});
  }

  Reading read(const Chain& chain) {
    if (funded_.insert(chain.back().call).second) memory_.steps_left += kStepsAddedByCall;
    return read_chain(resolver_, memory_, raises_, chain);
  }

  void follow(const Node& sdk_call) {
    // Outside a function, it has no callers in other files.
    if (scope_of(sdk_call).function().is_module() &&
        resolver_.project.file_of(*sdk_call.module).is_judged_elsewhere()) {
      return findings_.add_unresolved(sdk_call, {}, {"another scan judges it"});
    }
    llvm::SmallVector<Chain, 1> pending(1);
    pending.front().push_back({&sdk_call});
    llvm::SmallDenseMap<const Node*, size_t> paths;
    while (!pending.empty() && !resolver_.project.needs_other_files()) {
      const Chain chain = std::move(pending.back());
      pending.pop_back();
      const Node& outermost = *chain.back().call;
      if (chain.size() > kMaxWrapperDepth || ++paths[&outermost] > kMaxPathsPerCaller) {
        findings_.add_unresolved(
            chain, {}, {"the wrappers nest deeper, or in more ways, than the limit of 1,000"});
        continue;
      }
      Reading reading = read(chain);
      if (!reading.fault.empty())
        findings_.observe(sdk_call, Observation::Type::kBadCall, reading.fault);
      if (!reading.fault_before_0_4.empty())
        findings_.observe(sdk_call, Observation::Type::kNeedsNewerSdk, reading.fault_before_0_4);
      if (!reading.gap) {
        if (reading.assumed != nullptr) keep_what_callers_allow(chain, reading);
        findings_.add_sites(chain, reading);
        continue;
      }
      // Outside the catalog nothing is reported, so the search goes on to the callers inside it.
      const Gap& gap = *reading.gap;
      if (gap.parameter != nullptr &&
          body_of(*gap.parameter->parent).encloses(scope_of(outermost)) &&
          (gap.callers_may_settle || !findings_.is_in_catalog(outermost))) {
        extend(chain, reading, pending);
      } else {
        findings_.add_unresolved(chain, reading.call, gap);
      }
    }
  }

  // Where every caller is in sight, what was taken for granted of a parameter can be checked.
  void keep_what_callers_allow(const Chain& chain, Reading& reading) {
    const Node& function = *reading.assumed->parent;
    if (body_of(function) != scope_of(*chain.back().call).function() ||
        has_opaque_decorator(resolver_.classes, function))
      return;
    const Uses& uses = uses_.uses_of(function);
    std::set<std::string> unseen;
    for (const Reading::Row& row : reading.rows) unseen.insert(row.message);
    if (uses.calls.empty() || !uses.escapes.empty() || !uses.possible.empty()) return;
    for (const Node* call : uses.calls) {
      const Reading called = read(extended(chain, function, *call));
      for (const Reading::Row& row : called.rows) unseen.erase(row.message);
      if (called.gap || unseen.empty()) return;
    }
    std::erase_if(reading.rows,
                  [&](const Reading::Row& row) { return unseen.contains(row.message); });
  }

  // A nested function may use the parameters of the one around it. The way out leads through its
  // own calls, unless it is what a decorator gives: that is called in place of what it decorates.
  const Node& next_wrapper(const Node& call, const Node& parameter) {
    const Node& needed = *parameter.parent;
    const Node& nearest = scope_of(call).function().definition();
    if (&nearest == &needed || nearest.is(kUnparsed)) return needed;
    const Nodes& calls = uses_.uses_of(needed).calls;
    const auto decorates = [](const Node* each) {
      return each->module->lines()[each->line].kind == LineKind::kDecorator;
    };
    return !calls.empty() && std::ranges::all_of(calls, decorates) ? needed : nearest;
  }

  void extend(const Chain& chain, const Reading& reading, llvm::SmallVectorImpl<Chain>& pending) {
    const Gap& gap = *reading.gap;
    const Node& wrapper = next_wrapper(*chain.back().call, *gap.parameter);
    const auto give_up = [&](Gap why) {
      why.reason = fmt::format("the message comes from the callers of {}, {}",
                               name_of_function(wrapper), why.reason);

      if (!gap.is_only_annotated)
        findings_.add_unresolved(chain, reading.call, gap.unknown_callee != nullptr ? gap : why);
      return why;
    };
    const Uses& uses = uses_.uses_of(wrapper);
    const Node* decorator = opaque_decorator(resolver_.classes, wrapper);
    if (decorator != nullptr || !uses.escapes.empty()) {
      const Gap reason =
          give_up(decorator != nullptr
                      ? Gap{fmt::format("whose decorator {} may change it", quote(*decorator)),
                            kUsePlainFunction}
                      : describe(uses.escapes.front()));
      for (const Escape& escape : uses.escapes) {
        if (!findings_.is_in_catalog(wrapper))
          findings_.add_unresolved(*escape.node, reading.call, reason);
      }
      for (const Node* call : uses.calls) {
        if (decorator != nullptr && !findings_.is_in_catalog(wrapper))
          findings_.add_unresolved(*call, reading.call, reason);
      }
      if (decorator != nullptr) return;
    }
    for (const Node* node : reported_.insert(&wrapper).second ? uses.possible : Nodes()) {
      const Node* receiver = receiver_of(*node);
      findings_.add_unresolved(
          *node, reading.call,
          {fmt::format("this may be the wrapper at {}, but the class of {} is not evident",
                       place_of(wrapper), receiver != nullptr ? quote(*receiver) : "its object"),
           "annotate it"});
    }
    const bool is_by_class = gap.receiver != nullptr && &wrapper == gap.parameter->parent;
    bool has_caller = !uses.possible.empty() || std::ranges::any_of(chain, &Link::is_recursive) ||
                      (is_by_class && !uses.calls.empty());
    for (const Node* call :
         is_by_class ? uses_.calls_passing(*gap.parameter, *gap.receiver) : uses.calls) {
      if (std::ranges::any_of(chain, [&](const Link& link) { return link.call == call; })) continue;
      memory_.steps_left -= std::min(memory_.steps_left, 10 * chain.size());
      pending.push_back(extended(chain, wrapper, *call));
      has_caller = has_caller || !pending.back()[chain.size() - 1].is_recursive;
    }
    if (!has_caller && uses.escapes.empty())
      give_up({"and none is in sight", "add the files that call it to the catalog"});
  }

  Resolver resolver_;
  Memory memory_;
  Findings findings_;
  Raises raises_{resolver_};
  UseFinder uses_{resolver_, memory_, findings_.catalog()};
  llvm::DenseSet<const Node*> reported_;  // the wrappers whose possible calls have been
  llvm::DenseSet<const Node*> funded_;    // the calls that have added to the budget
};

}  // namespace

Catalog find_sites(Project& project, std::span<Module* const> modules) {
  return SiteFinder(project).find(modules);
}

}  // namespace assertcat::python
