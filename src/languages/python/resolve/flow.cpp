#include "languages/python/resolve/flow.h"

#include <algorithm>

#include <llvm/Support/SaveAndRestore.h>

#include "languages/python/program/sdk_names.h"
#include "languages/python/resolve/use_effects.h"
#include "languages/python/syntax/blocks.h"
#include "languages/python/syntax/words.h"

namespace assertcat::python {
namespace {

using enum NodeKind;

// Where the next binding is sure to come, the reads after it cannot see this one.
llvm::ArrayRef<const Node*> reads_reached(const Variable& variable, const Node* binding) {
  const auto next = binding != nullptr ? std::ranges::upper_bound(variable.bindings, binding->begin,
                                                                  {}, &Node::begin)
                                       : variable.bindings.end();
  if (next == variable.bindings.end() || next == variable.bindings.begin() || next[-1] != binding)
    return variable.reads;
  const Module& module = *binding->module;
  const std::span<const Line> lines = module.lines();
  const int block = lines[binding->line].parent;
  const auto is_plain = [&](const Node* each) {
    return lines[each->line].parent == block && !lines[each->line].is_header() &&
           !binder_of(*each)->is(kWalrus) && !binder_of(*each)->is(kAugmented);
  };
  bool is_straight = variable.scope.node == nullptr && block == variable.scope.line &&
                     is_plain(binding) && is_plain(*next);
  if (!is_straight) return variable.reads;
  const auto from = [&](int line) {
    return std::ranges::lower_bound(variable.reads, line, {}, &Node::line);
  };
  return {from(binding->line), from((*next)->line + 1)};
}

}  // namespace

class Flows::Follower {
 public:
  Follower(Flows& flows, Extent extent) : flows_(flows), extent_(extent) {}

  void add(const Node& node, Subject subject) {
    if (seen_.insert({&node, static_cast<int>(subject)}).second)
      pending_.emplace_back(&node, subject);
  }

  Flow finish() {
    for (size_t next = 0; next < pending_.size(); ++next) {
      if (extent_ == Extent::kFirstEscape && !flow_.escapes.empty()) break;
      const auto [node, subject] = pending_[next];
      const Node* binder = binder_of(*node);
      if (binder != nullptr && !binder->is(kAugmented)) {
        follow_binding(*node, subject);
      } else {
        follow_use(*node, subject);
      }
    }
    return std::move(flow_);
  }

 private:
  void escape(const Node& node, Subject subject) { flow_.escapes.push_back({&node, subject}); }

  void add_all(llvm::ArrayRef<const Node*> nodes, Subject subject) {
    for (const Node* node : nodes) add(*node, subject);
  }

  // A list that lives as long as the flows, and that many bindings may lead to.
  void add_once(const Nodes& nodes, Subject subject) {
    if (seen_.insert({&nodes, static_cast<int>(subject)}).second) add_all(nodes, subject);
  }

  void follow_variable(const Variable& first, const Node* binding, Subject subject) {
    add_all(reads_reached(first, binding), subject);
    for (llvm::SmallVector<const Variable*> pending = {&first}; !pending.empty();) {
      const Variable& variable = *pending.pop_back_val();
      if (!seen_.insert({&variable, static_cast<int>(subject)}).second) continue;
      flow_.variables.insert(&variable);
      if (&variable != &first) add_all(variable.reads, subject);
      add_all(variable.deferred_reads, subject);
      const Scope scope = variable.scope;
      for (const Node* line : variable.unparsed) {
        if (scope.module->encloses(scope.line, line->line)) escape(*line, subject);
      }
      for (const Node* call : scope.is_function()
                                  ? llvm::ArrayRef(scope.module->mentions("locals").nodes)
                                  : llvm::ArrayRef<const Node*>()) {
        if (scope_of(*call) == scope && call->is_callee() && call->parent->is_child(kSubscript, 0))
          escape(*call, subject);
      }
      if (scope.is_class() && scope.definition().is(kClass)) {
        add_once(flows_.attribute_reads(scope.definition(), variable.name), subject);
      }
      if (!scope.is_module() || (extent_ == Extent::kOwnImports && binding->is(kImport))) continue;
      const NameUses& uses = flows_.references_.to_name(variable.name);
      add_all(uses.reads.of_variable.lookup(&variable), subject);
      llvm::append_range(pending, uses.reexports.lookup(&variable));
    }
  }

  void follow_binding(const Node& target, Subject subject) {
    if (target.is(kAttribute)) {
      const std::optional<Value> object = flows_.classes_.evident_object(target[0]);
      if (!object || object->type() == nullptr) return escape(binder_of(target)->last(), subject);
      add_once(flows_.attribute_reads(*object->type()->definition, target.text), subject);
    } else if (target.is(kTuple) || target.is(kList) || target.is(kStarred)) {
      if (subject == Subject::kNestedContainer) add_all(target.children, subject);
    } else if (target.is(kSubscript)) {
      escape(target, subject);
    } else if (const Variable* variable = flows_.names_.variable_of(target)) {
      follow_variable(*variable, &target, subject);
    }
  }

  // What a function returns is the value of each of its calls.
  void follow_result(const Node& value, Subject subject) {
    const Scope scope = scope_of(value).function();
    if (scope.is_module() || scope.definition().is(kUnparsed)) return escape(value, subject);
    const Node& function = scope.definition();
    // `with` gives the object itself to a name that we follow.
    if (is_among("__enter__ __aenter__", function.text) && subject == Subject::kInstance &&
        !function.children.empty() && value.text == function[0].text) {
      return;
    }
    if (has_decorator(function, "property") || has_decorator(function, "cached_property"))
      return add(function, subject);
    if (!seen_.insert({&scope_of(value).module->lines()[function.line], static_cast<int>(subject)})
             .second &&
        function.is(kDef))
      return;
    const Flow* uses = flows_.of_function(function);
    if (uses == nullptr || is_dunder(function.text) || !uses->escapes.empty() ||
        has_opaque_decorator(flows_.classes_, function))
      escape(value, subject);
    if (uses != nullptr) add_all(uses->calls, subject);
  }

  // Into the parameter that takes it, where the callee is ours.
  void follow_argument(const Node& value, const Node& call, Subject subject) {
    const Node& argument = value.parent->is(kKeyword) ? *value.parent : value;
    const size_t position = std::ranges::find(call.children, &argument) - call.children.begin() - 1;
    const bool is_followed = subject != Subject::kCallable && subject != Subject::kModule &&
                             subject != Subject::kClass && call.find_child(kStarred) == nullptr;
    const auto callees =
        is_followed ? flows_.classes_.callees(call) : llvm::SmallVector<Callee, 1>();
    if (callees.empty()) escape(value, subject);
    for (const auto& [function, bound] : callees) {
      const Node* parameter = nullptr;
      for (const auto& [index, each] : llvm::enumerate(function->children)) {
        const bool takes_it = argument.is(kKeyword)
                                  ? each->text == argument.text
                                  : index == position + bound && each->style != Style::kKeywordOnly;
        if (each->is(kParameter) && takes_it && each->style <= Style::kKeywordOnly)
          parameter = each;
      }
      if (parameter == nullptr || has_opaque_decorator(flows_.classes_, *function))
        return escape(value, subject);
      add(*parameter, subject);
    }
  }

  void follow_use(const Node& value, Subject subject) {
    const UseEffect effect = effect_of_use(flows_.classes_, value, subject);
    const Node& node = effect.node != nullptr ? *effect.node : value;
    using enum UseEffect::Type;
    switch (effect.type) {
      case kHarmless:
        break;
      case kEscapes:
        return escape(value, subject);
      case kBecomes:
        return add(node, effect.subject.value_or(subject));
      case kIsAssigned:
        add(node[0], subject);
        return add(node, subject);
      case kIsReturned:
        return follow_result(value, subject);
      case kIsPassed:
        return follow_argument(value, node, subject);
      case kIsCalled:
        (subject == Subject::kClass ? flow_.constructions : flow_.calls).push_back(&node);
        if (subject == Subject::kClass) add(node, Subject::kInstance);
        break;
      case kIsLookedInto:
        if (const auto name =
                node.is(kAttribute) ? std::optional(std::string(node.text)) : node[2].literal()) {
          if (binder_of(node) != nullptr) flow_.stored_attributes.insert(*name);
          if (binder_of(node) == nullptr) flow_.attributes[*name].push_back(&node);
        } else {
          flow_.computed_reads.push_back(&node);
        }
        break;
      case kIsReflected:
        flow_.reflections.push_back(&node);
    }
  }

  Flows& flows_;
  Extent extent_;
  Flow flow_;
  std::vector<std::pair<const Node*, Subject>> pending_;
  llvm::DenseSet<std::pair<const void*, int>> seen_;
};

Flow Flows::follow(Subject subject, llvm::ArrayRef<const Node*> starts, Extent extent) {
  Follower follower(*this, extent);
  for (const Node* start : starts) follower.add(*start, subject);
  return follower.finish();
}

const Nodes& Flows::attribute_reads(const Node& definition, std::string_view name) {
  const auto [entry, is_new] = attribute_reads_.try_emplace({&definition, names_.intern(name)});
  Nodes& found = entry->second;
  if (!is_new) return found;
  const AttributeUses& reads = references_.to_name(name).reads;
  llvm::copy_if(reads.of_unknown, std::back_inserter(found), [&](const Node* read) {
    return references_.may_meet(*read->module, *definition.module);
  });
  llvm::copy_if(references_.computed_reads_of(definition), std::back_inserter(found),
                [&](const Node* read) { return may_spell((*read)[2], name); });
  for (const Node* each : classes_.family({.definition = &definition, .may_be_subclass = true})) {
    found.append(reads.of_class.lookup(each));
  }
  return found;
}

const Flow& Flows::of_module(std::string_view stem) {
  const auto [entry, is_new] = modules_.try_emplace(stem);
  if (is_new) entry->second = follow(Subject::kModule, references_.to_module(stem));
  return entry->second;
}

const Flow& Flows::of_any_module() {
  if (!of_any_module_)
    of_any_module_ = follow(Subject::kModule, references_.reflection().computed_imports);
  return *of_any_module_;
}

const Flow* Flows::of_function(const Node& function) {
  constexpr int kMaxResults = 16;
  if (depth_ == kMaxResults) return nullptr;
  const auto [entry, is_new] = of_function_.try_emplace(&function);
  std::optional<Flow>& flow = entry->second;
  const llvm::SaveAndRestore deeper(depth_, depth_ + 1);
  if (is_new) flow = follow(Subject::kCallable, {&function});
  return flow ? &*flow : nullptr;
}

const Flow& Flows::of_class(const Node& definition) {
  const auto [entry, is_new] = of_class_.try_emplace(&definition);
  if (is_new) entry->second = follow(Subject::kClass, {&definition});
  return entry->second;
}

const Flow& Flows::of_self(const Node& definition) {
  const auto [entry, is_new] = of_self_.try_emplace(&definition);
  if (!is_new) return entry->second;
  Follower follower(*this, Extent::kProject);
  Module& module = *definition.module;
  const int end = module.lines()[definition.line].after;
  for (int line = definition.line + 1; line < end; ++line) {
    if (module.lines()[line].kind != LineKind::kDef) continue;
    const Node& method = module.subject(line);
    if (const auto self = method.children.empty() ? std::nullopt : value_of_self(method[0]))
      follower.add(method[0], self->is<Class>() ? Subject::kClass : Subject::kInstance);
    line = module.lines()[line].after - 1;
  }
  const std::vector<const Node*>& supers = module.mentions("super").nodes;
  for (auto each = std::ranges::lower_bound(supers, definition.line, {}, &Node::line);
       each != supers.end() && (*each)->line < end; ++each) {
    if ((*each)->is_callee()) follower.add(*(*each)->parent, Subject::kInstance);
  }
  return entry->second = follower.finish();
}

std::vector<const Flow*> Flows::of_objects(const Class& type) {
  std::vector<const Flow*> found;
  for (const Node* each :
       type.may_be_subclass ? classes_.descendants(*type.definition) : Nodes{type.definition}) {
    found.push_back(&of_class(*each));
  }
  for (const Node* each : classes_.family(type)) found.push_back(&of_self(*each));
  return found;
}

}  // namespace assertcat::python
