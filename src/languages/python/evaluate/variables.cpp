#include <algorithm>

#include <llvm/Support/SaveAndRestore.h>

#include "languages/python/evaluate/arguments.h"
#include "languages/python/syntax/blocks.h"
#include "languages/python/values/formatting.h"
#include "support/text.h"

namespace assertcat::python {
namespace {

using enum NodeKind;

Value with_inner_mutables_replaced(const Value& container, const Value& replacement) {
  std::vector<Value> items;
  for (const Value& item : container.items()) {
    items.push_back(!holds_mutable(item)          ? item
                    : item.is(Collection::kTuple) ? with_inner_mutables_replaced(item, replacement)
                                                  : replacement);
  }
  return make_container(container.as<Container>()->type, std::move(items));
}

Value unpack(Evaluation& state, const Node& target, const Value& whole) {
  const Node& parent = *target.parent;
  if (parent.is(kStarred)) return Unknown{Cause::kNotEvaluated, &target};
  if (!parent.is(kTuple) && !parent.is(kList)) return whole;
  Value elements = iterate(state, unpack(state, parent, whole));
  if (elements.is<Unknown>()) return elements;
  const Node* star = parent.find_child(kStarred);
  const size_t count = elements.items().size();
  const size_t wanted = parent.children.size();
  if (star != nullptr ? count + 1 < wanted : count != wanted)
    return Unknown{Cause::kRaises, &parent};
  const size_t index = std::ranges::find(parent.children, &target) - parent.children.begin();
  return elements
      .items()[star != nullptr && star->begin < target.begin ? count + index - wanted : index];
}

Value loop_item(Evaluation& state, const Node& loop, const FramePtr& frame) {
  for (const Frame* each = frame.get(); each != nullptr; each = each->outer.get()) {
    if (each->node != &loop) continue;
    state.frames_read.emplace_back(&loop, id_of(each->outer));
    return each->value;
  }
  return choose_item(state, {Question::Type::kTurn, &loop, frame},
                     items_of_loop(state, loop, frame));
}

Value evaluate_binding(Evaluation& state, const Variable& variable, const Node& binding,
                       const FramePtr& frame) {
  const Node& binder = *binder_of(binding);
  switch (binder.kind) {
    case kImport: {
      const Targets targets = state.resolver.names.targets_of_import(binding, variable.name);
      if (targets.size() != 1) return Unknown{Cause::kAmbiguousModule};
      return targets[0].variable != nullptr
                 ? read_variable(state, *targets[0].variable, nullptr, nullptr)
                 : targets[0].value;
    }
    case kDef:
      return Function{&binding, frame};
    case kClass:
      return Class{&binding, frame};
    case kParameter:
      return annotated(state, binding.find_child(kAnnotation),
                       read_assigned(state, binding, evaluate_parameter(state, binding, frame)));
    case kAssign:
    case kWalrus:
      return annotated(state, binder.find_child(kAnnotation),
                       read_assigned(state, binding, evaluate(state, binder.last(), frame)));
    case kAugmented: {
      const Value before = read_variable(state, variable, &binding, frame);
      if (!before.is<std::string>() ||
          !contains(binder.module->text_of(binder).substr(0, binder[1].begin - binder.begin), "+="))
        return unknown_from({&before, 1}, Cause::kRebound);
      return concatenate({{before, evaluate(state, binder[1], frame)}});
    }
    case kFor:
    case kForClause:
      return read_assigned(state, binding, loop_item(state, binder, frame));
    case kAs: {
      if (binding.module->lines()[binding.line].kind != LineKind::kWith) break;
      const Value manager = evaluate(state, binder[0], frame);
      if (!manager.is<Instance>() || binding.parent != &binder)
        return unknown_from({&manager, 1}, Cause::kRunTime);
      const Value enter = attribute(state, manager, "__enter__", binding);
      return result_of(
          state, binding, frame,
          enter.is<Function>() ? enter : attribute(state, manager, "__aenter__", binding));
    }
    default:
      break;
  }
  return {};
}

Value read_binding(Evaluation& state, const Variable& variable, const Node& binding,
                   const FramePtr& from) {
  if (const auto known = state.memory.globals.find({&binding, &variable});
      known != state.memory.globals.end())
    return known->second;
  if (!state.take_step()) return Unknown{Cause::kTooMuchWork};
  const FramePtr frame = frame_at(binding, from);
  const size_t consulted = state.choices.times_consulted();
  const Task task(&binding, &variable, id_of(frame));
  if (!state.begin(task)) return Unknown{Cause::kCircular};
  const llvm::SaveAndRestore deeper(state.depth, state.depth + 1);
  const bool is_global = !frame && scope_of(binding).function().is_module();
  const auto read = [&] { return evaluate_binding(state, variable, binding, frame); };
  Value value = is_global ? read() : read_once(state, binding, &variable, frame, read);
  state.in_progress.erase(task);
  // Remembering keeps constants that build on each other linear.
  if (is_global && !state.is_exhausted && state.choices.times_consulted() == consulted &&
      !value.is(Cause::kCircular)) {
    state.memory.globals[{&binding, &variable}] = value;
  }
  return value;
}

// Data is never settled so. Of imports, those count that we can find.
Value read_alternatives(Evaluation& state, const Variable& variable, const FramePtr& frame,
                        const Node& culprit) {
  if (variable.bindings.size() + variable.nested_bindings.size() > kMaxAlternatives)
    return Unknown{Cause::kRebound, &culprit};
  const llvm::SaveAndRestore frozen(state.choices.allow, Choices::Allow::kNone);
  std::vector<Value> alternatives;
  bool are_imports = true;
  for (const Node* binding : variable.all_bindings()) {
    Value value = read_binding(state, variable, *binding, frame);
    if (binding->is(kImport) && value.is(Cause::kCircular)) continue;
    alternatives.push_back(std::move(value));
    are_imports = are_imports && binding->is(kImport);
    // What else is bound to the name of something in the SDK stands in for it where it is missing.
    if (binding->is(kImport) && truth_of(alternatives.back()) == true &&
        alternatives.back().is<External>())
      return alternatives.back();
  }
  if (alternatives.empty()) return Unknown{Cause::kCircular};
  if (are_imports && !std::ranges::all_of(alternatives, &Value::is<External>))
    std::erase_if(alternatives, [](const Value& each) { return each.is<External>(); });
  return are_imports && alternatives.size() == 1 ? alternatives[0] : one_of(alternatives, culprit);
}

}  // namespace

Value one_of(Values alternatives, const Node& culprit) {
  const Value* only = nullptr;
  bool may_be_none = false;
  for (const Value& alternative : alternatives) {
    const Value& value = alternative.without_none();
    may_be_none = may_be_none || alternative.is<None>() || &value != &alternative;
    if (value.is<None>()) continue;
    if (value.is_data() || value.is<Unknown>() ||
        (only != nullptr && !are_same_definition(*only, value)))
      return Unknown{Cause::kRebound, &culprit};
    only = &value;
  }
  if (only != nullptr && !may_be_none) return *only;
  return Unknown{.cause = Cause::kRebound,
                 .culprit = &culprit,
                 .unless_none = only != nullptr ? share(*only) : nullptr};
}

Value read_assigned(Evaluation& state, const Node& target, const Value& whole) {
  Value value = target.is(kParameter) ? whole : unpack(state, target, whole);
  if (value.is(Collection::kIterator)) return Unknown{Cause::kIterator};
  if (!holds_mutable(value)) return value;
  const Unknown changed{.cause = Cause::kMayChange, .is_foreign = true};
  Mutation& mutation = state.resolver.mutation;
  if (!value.is(Collection::kTuple) && mutation.may_change(target, Subject::kContainer))
    return changed;
  if (std::ranges::none_of(value.items(), holds_mutable) ||
      !mutation.may_change(target, Subject::kNestedContainer))
    return value;
  return with_inner_mutables_replaced(value, changed);
}

Value read_variable(Evaluation& state, const Variable& variable, const Node* use,
                    const FramePtr& frame) {
  const auto reached = reaching_binding(state, variable, use, frame);
  const Cause* cause = std::get_if<Cause>(&reached);
  if (cause != nullptr && *cause != Cause::kRebound) return Unknown{*cause, use};
  const Node* binding = cause == nullptr ? std::get<const Node*>(reached) : nullptr;
  Value value = binding != nullptr ? read_binding(state, variable, *binding, frame) : Value();
  // In a cycle of imports, the one that led here has not bound its name yet.
  if (binding == nullptr || (binding->is(kImport) && value.is(Cause::kCircular))) {
    value = read_alternatives(state, variable, frame,
                              use != nullptr ? *use : **variable.all_bindings().begin());
  }
  if (value.is<External>() || value.is<ModuleObject>() || value.is<Unknown>()) return value;
  const Scope scope = variable.scope;
  for (const Node* line : variable.unparsed) {
    if (value.is_data() && scope.module->encloses(scope.line, line->line))
      return Unknown{Cause::kUnparsed, use};
  }
  Mutation& mutation = state.resolver.mutation;
  using enum Mutation::Reflected;
  if (scope.is_module() &&
      (mutation.is_rebound_elsewhere(variable) ||
       ((value.is_data() || (binding != nullptr && binding->is(kDef))) &&
        mutation.reflected(*scope.module) >= (value.is_data() ? kPossibly : kEvidently))))
    return Unknown{Cause::kReboundElsewhere, use};
  return value;
}

Value read_name(Evaluation& state, const Node& name, const FramePtr& frame) {
  Names& names = state.resolver.names;
  const Variable* variable = names.variable_of(name);
  Value value = variable != nullptr ? read_variable(state, *variable, &name, frame)
                                    : Unknown{Cause::kUndefined};
  if (!value.is(Cause::kUndefined) || (variable != nullptr && variable->scope.is_function()))
    return value;
  // A class's body reads the global until it has bound the name itself.
  const Variable* global = names.variable_in({name.module}, name.text);
  if (global == nullptr) return External{"builtins." + std::string(name.text)};
  return global != variable ? read_variable(state, *global, &name, frame) : value;
}

}  // namespace assertcat::python
