#include <algorithm>

#include <llvm/ADT/Hashing.h>
#include <llvm/Support/SaveAndRestore.h>

#include "languages/python/evaluate/evaluation.h"
#include "languages/python/program/standard_modules.h"
#include "languages/python/syntax/blocks.h"
#include "languages/python/syntax/words.h"
#include "languages/python/values/operators.h"

namespace assertcat::python {
namespace {

using enum NodeKind;

// The dotted name of the one class that an annotation allows beside None, quoted or not; else "".
std::string_view class_named_by(llvm::StringRef annotation) {
  std::string_view found;
  while (!annotation.empty()) {
    const auto [word, rest] = llvm::getToken(annotation, " \t\n[]|,\"'");
    annotation = rest;
    if (word.empty() ||
        is_among("None Optional Union Final ClassVar", word.substr(word.rfind('.') + 1)))
      continue;
    if (!found.empty()) return {};
    found = word;
    if (is_among("dict list set tuple Dict List", word) && rest.ends_with("]")) break;
  }
  return found;
}

// Goes from the call that made the object, through each `super().__init__()`, to this method.
FramePtr frame_of_initializer(Evaluation& state, const Instance& object, const Node& method) {
  FramePtr frame = object.frame;
  for (const Node* call = object.call; call != nullptr && state.take_step();) {
    frame = enter(state, *call, frame, evaluate(state, (*call)[0], frame));
    if (!frame || frame->node == &method) return frame;
    call = nullptr;
    Module& module = *frame->node->module;
    const std::span<const Line> lines = module.lines();
    for (int line = frame->node->line + 1; line < lines[frame->node->line].after;
         line = lines[line].after) {
      const Node& statement = module.subject(line);
      if (lines[line].is_header() || !statement.is(kCall) || statement[0].text != "__init__")
        continue;
      if (std::exchange(call, &statement) != nullptr) return nullptr;
    }
  }
  return nullptr;
}

// Of `self.name = value`.
Value stored_value(Evaluation& state, const Instance& object, const Node& store) {
  const Node& binder = *binder_of(store);
  const Node& self = *state.resolver.names.variable_of(store[0])->only_binding();
  const Node& method = *self.parent;
  if (!binder.is(kAssign) || scope_of(store) != body_of(method) ||
      loop_around(*store.module, store.line) != kNoLine)
    return Unknown{Cause::kRebound};
  const Task task(&store, object.call, id_of(object.frame));
  if (!state.begin(task)) return Unknown{Cause::kCircular};
  FramePtr frame = method.text == "__init__" && !object.type.may_be_subclass
                       ? frame_of_initializer(state, object, method)
                       : nullptr;
  // Where we do not see the one call that sets it, it may be set anew between two reads.
  const llvm::SaveAndRestore frozen(state.choices.allow,
                                    frame ? state.choices.allow : Choices::Allow::kNone);
  if (!frame)
    frame = std::make_shared<Frame>(
        Frame{&method, object.type.closure, llvm::hash_value(&store), object});
  Value value = read_assigned(state, store, evaluate(state, binder.last(), frame));
  state.in_progress.erase(task);
  return annotated(state, binder.find_child(kAnnotation), std::move(value));
}

Value class_attribute(Evaluation& state, const Node& owner, const Value& self,
                      std::string_view name, const Node& at) {
  const Variable& variable = *state.resolver.names.variable_in(body_of(owner), name);
  Value value = read_variable(state, variable, nullptr, self.type()->closure);
  if (value.is<Instance>() &&
      !state.resolver.classes.owners(*value.type(), "__get__").classes.empty())
    return Unknown{Cause::kUnmodelledClass};
  // A library's function is bound too, to no use.
  if (value.is<External>() && !self.is<Class>()) return Unknown{Cause::kRunTime};
  if (!value.is<Function>() || value.as<Function>()->self) return value;
  Function method = *value.as<Function>();
  const auto has = [&](std::string_view decorator) {
    return has_decorator(*method.definition, decorator);
  };
  if (has("classmethod")) {
    method.self = share(*self.type());
  } else if (!has("staticmethod") && !self.is<Class>()) {
    method.self = share(self);
    if (has("property") || has("cached_property")) return result_of(state, at, nullptr, method);
  }
  return method;
}

Value member(Evaluation& state, const Value& object, std::string_view name, const Node& at) {
  const auto* super = object.as<Super>();
  const Value& self = super != nullptr ? *super->self : object;
  Class type = *self.type();
  if (is_mangled(name)) {
    // Only the class that it stands in can give it, unless it is spelled out somewhere.
    const Node* around = class_around(at);
    if (around == nullptr ||
        state.resolver.project.may_hold('_' + llvm::StringRef(around->text).ltrim('_').str() +
                                        std::string(name)))
      return Unknown{Cause::kUnmodelledClass};
    if (state.resolver.names.variable_in(body_of(*around), name) != nullptr) type = {around};
  }
  const ClassFacts& facts = state.resolver.classes.facts(*type.definition);
  if (!facts.is_modelled) return Unknown{Cause::kUnmodelledClass};
  const Owners& owners =
      state.resolver.classes.owners(type, name, super != nullptr ? super->after : nullptr);
  const AttributeStores& stores = state.resolver.mutation.stores(type, name);
  if (stores.has_others) return Unknown{Cause::kRebound};
  const auto* instance = object.as<Instance>();
  const Nodes& own = self.is<Class>() || super != nullptr ? Nodes() : stores.through_self;
  const Unknown depends{type.may_be_subclass ? Cause::kDependsOnObject : Cause::kRunTime, &at,
                        type.parameter};
  // A library's base does not hide what the object itself is given.
  const bool is_uncertain = owners.is_uncertain && (own.empty() || facts.library_bases.empty());

  if (super != nullptr && owners.classes.empty() && !facts.order.back()->is(kClass))
    return Foreign{std::string(name)};
  if (owners.classes.size() > 1 || own.size() > kMaxAlternatives) return depends;
  std::vector<Value> alternatives;
  if (std::optional<Value> field =
          instance != nullptr ? field_of(state, *instance, name) : std::nullopt) {
    alternatives.push_back(std::move(*field));
  } else if (is_uncertain) {
    return depends;
  } else if (!owners.classes.empty()) {
    alternatives.push_back(class_attribute(state, *owners.classes[0], self, name, at));
  }
  for (const Node* store : own)
    alternatives.push_back(instance != nullptr ? stored_value(state, *instance, *store) : Value());
  if (alternatives.empty()) return depends;
  Value value = alternatives.size() == 1 ? std::move(alternatives[0]) : one_of(alternatives, at);
  const bool is_of_subclass =
      type.may_be_subclass && state.resolver.classes.descendants(*type.definition).size() > 1;
  if (alternatives.size() > 1 && is_of_subclass && value.without_none().is<Unknown>())
    return depends;
  // A library's base keeps its own state in private attributes.
  if (value.is_data() && (facts.unfamiliar_base != nullptr ||
                          (name.starts_with('_') && !facts.order.back()->is(kClass))))
    return Unknown{Cause::kUnmodelledClass};
  using enum Mutation::Reflected;
  if (!is_dunder(name) &&
      state.resolver.mutation.reflected(type) >= (value.is_data() ? kPossibly : kEvidently))
    return Unknown{Cause::kReboundElsewhere};
  return value;
}

}  // namespace

Value annotated(Evaluation& state, const Node* annotation, Value value) {
  if (annotation == nullptr || !value.is<Unknown>() ||
      value.as<Unknown>()->cause >= Cause::kAmbiguousModule)
    return value;
  const std::string_view name = class_named_by(annotation->module->text_of(*annotation));
  const Candidates found =
      name.empty() ? Candidates() : state.resolver.names.resolve_dotted(*annotation, name);
  if (found.size() != 1 || value.as<Unknown>()->unless_none) return value;
  Unknown unknown = *value.as<Unknown>();
  if (const auto* library = found[0].as<External>()) {
    const llvm::StringRef type = library->name;
    if (type.ends_with("Random")) unknown.unless_none = share(Foreign{type.str(), true});
    unknown.is_foreign = is_among("dict list set str tuple Dict List", type.rsplit('.').second) ||
                         is_environment(type);
  } else if (found[0].is<Class>()) {
    const Node& definition = *found[0].type()->definition;
    // Any class with the right methods meets a protocol.
    if (is_enum(state, definition) ||
        state.resolver.classes.facts(definition).library_bases.contains("typing.Protocol"))
      return value;
    const Node* parameter = unknown.callers_may_settle() ? unknown.parameter : nullptr;
    unknown.unless_none =
        share(Instance{{&definition, nullptr, true, parameter, unknown.culprit == parameter}});
  }
  return unknown;
}

Value attribute(Evaluation& state, const Value& object, std::string_view name, const Node& at) {
  if (const auto* unknown = object.as<Unknown>()) {
    if (!unknown->unless_none)
      return Unknown{unknown->cause, unknown->cause > Cause::kRunTime ? unknown->culprit : &at,
                     unknown->parameter};
    if (unknown->callers_may_settle()) state.assumed = unknown->parameter;
    return attribute(state, *unknown->unless_none, name, at);
  }
  if (object.is<ModuleObject>() || object.is<External>()) {
    const Target target = state.resolver.names.attribute_of_module(object, name);
    return target.variable != nullptr ? read_variable(state, *target.variable, nullptr, nullptr)
                                      : target.value;
  }
  if (object.is<Foreign>()) return unknown_from({&object, 1});
  if (object.is<Super>()) return member(state, object, name, at);
  const Class* type = object.type();
  if (type == nullptr) return Unknown{.cause = Cause::kNotEvaluated, .is_foreign = true};
  if (name == "__class__" && !object.is<Class>()) return *type;
  if (name == "__name__" && object.is<Class>()) {
    const bool is_exact =
        !type->may_be_subclass || state.resolver.classes.descendants(*type->definition).size() == 1;
    return is_exact ? Value(std::string(type->definition->text))
                    : Unknown{Cause::kDependsOnObject, &at, type->parameter};
  }
  if (const auto* each = object.as<EnumMember>(); each != nullptr && is_among("name value", name))
    return name == "name" ? std::string(each->name) : *each->value;
  if (is_enum(state, *type->definition)) {
    const Variable* own = state.resolver.names.variable_in(body_of(*type->definition), name);
    if (own != nullptr && !own->bindings.empty() && !own->bindings[0]->is(kDef))
      return subscript(members_of_enum(state, *type->definition), std::string(name));
  }
  Value value = member(state, object, name, at);
  return object.is<Instance>() && value.is<Unknown>()
             ? annotated(state, annotation_of(state, *type->definition, name), value)
             : value;
}

}  // namespace assertcat::python
