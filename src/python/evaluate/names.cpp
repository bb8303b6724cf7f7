#include <algorithm>

#include "python/evaluate/evaluator.h"
#include "python/program/sdk_names.h"
#include "python/values/builtins.h"

namespace assertcat::python {
namespace {

using enum NodeKind;

bool is_loop(const Node& binder) { return binder.is(kFor) || binder.is(kForClause); }

Value with_inner_mutables_replaced(const Value& container, const Value& replacement) {
  std::vector<Value> items;
  for (const Value& item : container.items()) {
    items.push_back(!holds_mutable(item)    ? item
                    : item.is(Type::kTuple) ? with_inner_mutables_replaced(item, replacement)
                                            : replacement);
  }
  return container.with_items(std::move(items));
}

bool is_set_by_name(Module& module, std::string_view name) {
  const auto spells_it = [&](const Node& node) {
    return (node.is(kText) || node.is(kKeyword)) && node.text == name;
  };
  for (const char* setter : {"setattr", "globals"}) {
    for (const Node* node : module.mentions(setter).nodes) {
      if (module.statement(node->line).any(spells_it)) return true;
    }
  }
  return false;
}

// Such an import never runs.
bool is_for_type_checkers(const Node* binding) {
  Module& module = *binding->module;
  const int header = module.lines()[binding->line].parent;
  return header != kNoLine && module.lines()[header].kind == LineKind::kIf &&
         module.subject(header).text == "TYPE_CHECKING";
}

// True if some turns of a loop around `use` skip the binding and keep an earlier turn's value.
bool may_be_stale(const Node& binding, const Node& use) {
  const Module& module = *binding.module;
  bool is_conditional = false;
  for (int line = module.lines()[binding.line].parent; line != kNoLine;
       line = module.lines()[line].parent) {
    const Line& header = module.lines()[line];
    if (header.opens_scope()) break;
    if (!module.encloses(line, use.line)) {
      is_conditional =
          is_conditional || (header.kind != LineKind::kWith && header.kind != LineKind::kTry);
    } else if (header.is_loop()) {
      return is_conditional || binding.line > use.line;
    }
  }
  return false;
}

}  // namespace

const Variables& Evaluator::variables(Module& module, std::string_view name) {
  const auto known = variables_.find({&module, name});
  if (known != variables_.end()) return known->second;
  return variables_.try_emplace({&module, keep(name)}, module, name).first->second;
}

const Variable* Evaluator::variable_of(const Node& name) {
  return variables(*name.module, name.text).seen_from(scope_of(name));
}

FramePtr Evaluator::frame_for(Scope scope, FramePtr frame) {
  while (frame && frame->function != nullptr && !body_of(*frame->function).encloses(scope)) {
    frame = frame->closure;
  }
  const bool is_elsewhere =
      frame && frame->function == nullptr && frame->anchor->module != scope.module;
  return is_elsewhere ? nullptr : frame;
}

std::vector<const Node*> Evaluator::references(Scope scope, std::string_view name, Reach reach) {
  const bool is_local = !scope.is_module() && !scope.is_class();
  std::vector<const Node*> found;
  for (Module* module : is_local ? std::vector{scope.module}
                                 : program().modules_mentioning(name, *scope.module, reach)) {
    const Mentions& mentions = module->mentions(name);
    for (const Node* line : mentions.unparsed) {
      if (!is_local || module->encloses(scope.line, line->line)) found.push_back(line);
    }
    for (const Node* node : mentions.nodes) {
      if (node->is(kAttribute) || node->is(kImport)) {
        if (!is_local) found.push_back(node);
      } else if (node->is(kName) && !node->parent->is(kGlobal) && !node->parent->is(kNonlocal)) {
        const Variable* variable = variable_of(*node);
        const bool may_be_imported =
            variable == nullptr ||
            std::ranges::any_of(variable->bindings, [](auto* each) { return each->is(kImport); }) ||
            (variable->scope.is_module() && !module->star_imports().empty()) ||
            variable->scope.is_class();
        if ((variable != nullptr && variable->scope == scope) ||
            (scope.is_module() && may_be_imported)) {
          found.push_back(node);
        }
      }
    }
  }
  return found;
}

Value Evaluator::evaluate_name(const Node& use, std::string_view name, const FramePtr& frame) {
  const Variable* variable = variables(*use.module, name).seen_from(scope_of(use));
  const Scope scope = variable != nullptr ? variable->scope : Scope{use.module};
  std::optional<Value> value = read_variable(scope, name, &use, frame);
  // A class's body reads the global until it has bound the name itself.
  if (!value && scope.is_class()) value = read_variable({use.module}, name, &use, frame);
  if (value) return std::move(*value);
  if (scope.is_module() && is_modelled_builtin(name)) {
    return {.type = Type::kExternal, .text = "builtins." + std::string(name)};
  }
  const auto& unparsed = use.module->mentions(name).unparsed;
  if (!unparsed.empty()) return unknown(&use, "is unknown, as " + std::string(unparsed[0]->text));
  return unknown(&use);
}

std::optional<Value> Evaluator::read_variable(Scope scope, std::string_view name, const Node* use,
                                              const FramePtr& from) {
  const Variable* variable = variables(*scope.module, name).in(scope);
  Variable adjusted;
  const auto adjust = [&]() -> Bindings& {
    if (variable != &adjusted) adjusted = variable != nullptr ? *variable : Variable{scope};
    variable = &adjusted;
    return adjusted.bindings;
  };
  for (const Node* star :
       scope.is_module() ? scope.module->star_imports() : std::span<const Node*>()) {
    if (!star_gives(*star, name)) continue;
    adjust().push_back(star);
    std::ranges::sort(adjusted.bindings, {}, &Node::begin);
  }
  if (variable == nullptr) return std::nullopt;
  // In a cycle of imports, the one that led here has not bound its name yet.
  const auto is_unfinished = [&](const Node* binding) {
    return binding->is(kImport) && in_progress_.contains({binding, 0, name});
  };
  if (use == nullptr && std::ranges::any_of(variable->bindings, is_unfinished)) {
    ++cycles_cut_;
    llvm::erase_if(adjust(), is_unfinished);
  }

  Bindings live = reaching(*variable, use);
  if (live.size() > 1 && !std::ranges::all_of(live, is_for_type_checkers))
    llvm::erase_if(live, is_for_type_checkers);
  if (live.empty()) return std::nullopt;
  const FramePtr frame = frame_for(scope, from);
  const auto is_import = [](const Node* binding) { return binding->is(kImport); };
  const bool only_imports = std::ranges::all_of(variable->bindings, is_import);
  if (live.size() > 1 && only_imports && program_ != nullptr) {
    // Of `try: from a import X` and its fallback, only those that we can find count.
    const auto is_lost = [&](const Node* import) {
      const Value value = read_binding(*import, name, frame);
      return value.is(Type::kExternal) && !value.text.starts_with(kSdkPackage);
    };
    if (!std::ranges::all_of(live, is_lost)) llvm::erase_if(live, is_lost);
  }
  if (live.size() > 1) {
    for (const Node* rival : live) world_.rival_bindings.emplace_back(rival, frame);
  }
  const Node& binding =
      *live[live.size() > 1 ? choose({live.front(), id_of(frame)}, live.size()) : 0];

  Value value = read_binding(binding, name, frame);
  const Node& culprit = use != nullptr ? *use : binding;
  const bool is_loop_variable = live.size() == 1 && is_loop(*binder_of(binding));
  // Overriding what a star import gave is no rebinding.
  const auto is_named = [](const Node* each) { return each->text != "*"; };
  const bool is_rebound =
      (live.size() > 1 || std::ranges::count_if(variable->bindings, is_named) > 1) &&
      !is_loop_variable && !only_imports;
  if (!value.is_data() && !value.is(Type::kUnknown)) return value;
  if (is_rebound && !value.is_an_assertion) return unknown(&culprit, "is assigned more than once");
  if (value.is(Type::kUnknown) && value.text == kAtRunTime && !binding.is(kParameter))
    value.node = &culprit;
  if (use != nullptr && scope_of(binding) == scope && may_be_stale(binding, *use)) {
    return unknown(use, "may keep its value from an earlier turn of the loop");
  }
  return value.is_data() ? require_constant(std::move(value), scope, name, culprit) : value;
}

Value Evaluator::require_constant(Value value, Scope scope, std::string_view name,
                                  const Node& culprit) {
  for (const Node* line : scope.module->mentions(name).unparsed) {
    if (scope.module->encloses(scope.line, line->line)) {
      return unknown(&culprit, "is unknown, as " + std::string(line->text));
    }
  }
  if ((scope.is_module() || scope.is_class()) && is_set_by_name(*scope.module, name)) {
    return unknown(&culprit, "is also set through setattr() or globals()");
  }
  if (scope.is_module() && is_reassigned_from_outside(*scope.module, name)) {
    return unknown(&culprit, "is assigned again by another module");
  }
  Value changed =
      unknown(&culprit, "is, or holds, a list, set or dictionary that some use of it may change");
  if (value.is_container() && !value.is(Type::kTuple) && may_be_mutated(scope, name, false))
    return changed;
  if (std::ranges::none_of(value.items(), holds_mutable) || !may_be_mutated(scope, name, true))
    return value;
  return with_inner_mutables_replaced(value, changed);
}

Value Evaluator::read_binding(const Node& binding, std::string_view name, const FramePtr& frame) {
  if (const auto known = globals_.find({&binding, name}); known != globals_.end()) {
    return known->second;
  }
  const auto [progress, is_new] = in_progress_.emplace(&binding, id_of(frame), name);
  if (!is_new) {
    ++choices_made_;
    return unknown(&binding, "is defined by means of itself");
  }
  const auto key = *progress;
  const size_t choices_before = choices_made_;
  const size_t cuts_before = cycles_cut_;
  const bool is_global = binding.is(kImport) || scope_of(binding).function().is_module();
  open_imports_ += binding.is(kImport) ? 1 : 0;
  Value value = evaluate_binding(binding, name, frame);
  open_imports_ -= binding.is(kImport) ? 1 : 0;
  in_progress_.erase(key);
  // Remembering keeps constants that build on each other linear. Inside a cycle of imports, a value
  // depends on where the cycle was entered.
  if (is_global && choices_made_ == choices_before &&
      (cycles_cut_ == cuts_before || open_imports_ == 0)) {
    globals_[{&binding, keep(name)}] = value;
  }
  return value;
}

Value Evaluator::evaluate_binding(const Node& binding, std::string_view name,
                                  const FramePtr& frame) {
  const Node& binder = *binder_of(binding);
  switch (binder.kind) {
    case kImport:
      return evaluate_import(binding, name);
    case kDef:
    case kClass:
      return {.type = binder.is(kDef) ? Type::kFunction : Type::kClass,
              .node = &binder,
              .frame = scope_of(binder).function().is_module() ? nullptr : frame};
    case kParameter:
      return annotated(binding.find_child(kAnnotation), evaluate_parameter(binding, frame));
    case kAssign:
    case kWalrus:
      return annotated(binder.find_child(kAnnotation),
                       unpack(binding, evaluate(binder.last(), frame)));
    case kFor:
    case kForClause:
      return unpack(binding, loop_item(binder, frame));
    case kAs: {
      if (binding.module->lines()[binding.line].kind != LineKind::kWith) break;
      const Value manager = evaluate(binder[0], frame);
      if (!manager.is(Type::kInstance) || binding.parent != &binder) break;
      const Value enter = attribute(manager, "__enter__", binding);
      return call_function(
          binding, frame,
          enter.is(Type::kFunction) ? enter : attribute(manager, "__aenter__", binding));
    }
    default:
      break;
  }
  return unknown(&binding);
}

Value Evaluator::unpack(const Node& target, const Value& whole) {
  const Node& parent = *target.parent;
  if (parent.is(kStarred)) return unknown(&target);
  if (!parent.is(kTuple) && !parent.is(kList)) return whole;
  Value elements = iterate(unpack(parent, whole));
  if (elements.is(Type::kUnknown)) return elements;
  const Node* star = parent.find_child(kStarred);
  const size_t count = elements.items().size();
  const size_t wanted = parent.children.size();
  if (star != nullptr ? count + 1 < wanted : count != wanted) return unknown(&target);
  const size_t index = std::ranges::find(parent.children, &target) - parent.children.begin();
  return elements
      .items()[star != nullptr && star->begin < target.begin ? count + index - wanted : index];
}

}  // namespace assertcat::python
