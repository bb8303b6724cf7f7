#include <algorithm>

#include <llvm/ADT/Hashing.h>
#include <llvm/Support/SaveAndRestore.h>

#include "languages/python/evaluate/arguments.h"
#include "languages/python/program/sdk_names.h"
#include "languages/python/program/standard_modules.h"
#include "languages/python/resolve/use_effects.h"
#include "languages/python/syntax/blocks.h"
#include "languages/python/values/builtins.h"

namespace assertcat::python {
namespace {

using enum NodeKind;

Value pick(Evaluation& state, const Node& call, const FramePtr& frame) {
  const Value items = iterate(state, evaluate(state, call[1], frame));
  if (items.is(Collection::kTuple) && items.items().empty()) return Unknown{Cause::kEnvironment};
  return choose_item(state, {Question::Type::kPick, &call, frame_at(call, frame)}, items);
}

// With no `receiver`, `name` is that of a builtin.
Value call_on_data(Evaluation& state, const Node& call, const FramePtr& frame,
                   const Value* receiver, std::string_view name) {
  const Arguments arguments = arguments_of(state, call, frame, {});
  if (arguments.more_positional) return *arguments.more_positional;
  if (arguments.more_keywords) return *arguments.more_keywords;
  std::vector<Value> positional;
  for (const Argument& argument : arguments.positional) {
    const Value value = evaluate(state, argument);
    const bool is_iterated =
        value.is<Class>() && !is_among("bool format isinstance repr str", name);
    positional.push_back(is_iterated ? iterate(state, value) : value);
  }
  std::vector<Value> pairs;
  pairs.reserve(arguments.keywords.size());
  for (const auto& [keyword, argument] : arguments.keywords) {
    pairs.push_back(make_container(Collection::kTuple, {keyword, evaluate(state, argument)}));
  }
  const Value keywords = make_container(Collection::kDict, std::move(pairs));
  return receiver != nullptr ? call_method(*receiver, name, positional, keywords)
                             : call_builtin(name, positional, keywords);
}

Value call_super(Evaluation& state, const Node& call, const FramePtr& frame) {
  const Scope method = scope_of(call).function();
  const Node* owner = method.is_module() ? nullptr : class_of_method(method.definition());
  const Node* self = owner != nullptr ? method.definition().find_child(kParameter) : nullptr;
  const bool is_usual =
      call.children.size() == 1 || (call.children.size() == 3 && self != nullptr &&
                                    call[1].text == owner->text && call[2].text == self->text);
  if (self == nullptr || !is_usual) return {};
  const Value object = evaluate_parameter(state, *self, frame_at(*self, frame));
  return object.type() != nullptr ? Value(Super{owner, share(object)}) : unknown_from({&object, 1});
}

Value call_external(Evaluation& state, const Node& call, const FramePtr& frame,
                    const std::string& name) {
  const std::string_view last = std::string_view(name).substr(name.rfind('.') + 1);
  if (name == "builtins.super") return call_super(state, call, frame);
  const bool is_plain =
      call.find_child(kStarred) == nullptr && call.children.size() > 1 && !call[1].is(kKeyword);
  const size_t count = is_plain ? call.children.size() - 1 : 0;
  const auto argument = [&](size_t index) { return evaluate(state, call[index], frame); };
  if (count == 1 && is_among("antithesis.random.random_choice random.choice secrets.choice", name))
    return pick(state, call, frame);
  if (count > 0 && is_among("functools.partial builtins.staticmethod", name)) {
    // A static method is like a partial in that it is never bound.
    const Value function = argument(1);
    return function.is<Unknown>() ? function : Partial{share(function), &call, frame};
  }
  if (count == 1 && name == "builtins.type")
    return attribute(state, argument(1), "__class__", call);
  if (count == 2 && name == "typing.cast") return argument(2);
  if ((count > 1 && name == "builtins.getattr") || (count > 0 && is_loader(last))) {
    const Value wanted = argument(is_loader(last) ? 1 : 2);
    if (wanted.text() == nullptr) return unknown_from({&wanted, 1});

    if (is_loader(last) && wanted.text()->starts_with('.')) return {};
    if (is_loader(last)) return one_of(state.resolver.names.load(call, *wanted.text()), call);
    return attribute(state, argument(1), state.resolver.names.intern(*wanted.text()), call);
  }
  if ((name.starts_with("builtins.") && !is_environment(name)) || name == "itertools.product")
    return call_on_data(state, call, frame, nullptr, last);
  if (makes_foreign_object(name)) return Foreign{name, is_environment(name)};
  return Unknown{is_environment(name) ? Cause::kEnvironment : Cause::kRunTime};
}

Value call_enum(Evaluation& state, const Node& call, const FramePtr& frame, const Value& type) {
  const Value members = iterate(state, type);
  const Value wanted = call.children.size() == 2 ? evaluate(state, call[1], frame) : Value();
  for (const Value& each : members.items()) {
    if (are_equal(*each.as<EnumMember>()->value, wanted) == true) return each;
  }
  return unknown_from({{members, wanted}});
}

// None if control comes to the end of the header's block.
std::optional<Value> result_of_block(Evaluation& state, Module& module, int header,
                                     const FramePtr& frame) {
  const std::span<const Line> lines = module.lines();
  const auto leaves = [&](int line) {
    return lines[line].kind == LineKind::kReturn ||
           effective_kind(module, line) == LineKind::kRaise;
  };
  for (int line = header + 1, end = 0; line < lines[header].after; line = end) {
    end = end_of_statement(module, line);
    if (lines[line].opens_scope() || llvm::none_of(llvm::seq(line, end), leaves)) continue;
    if (lines[line].kind == LineKind::kReturn) {
      const Node& statement = module.subject(line);
      if (!statement.is(kReturn)) return Unknown{Cause::kUnparsed};
      return statement.children.empty() ? None{} : evaluate(state, statement[0], frame);
    }
    if (leaves(line)) return Unknown{Cause::kRaises};
    const bool branches = lines[line].kind == LineKind::kIf || lines[line].kind == LineKind::kMatch;
    const std::optional<int> clause =
        branches ? clause_taken(state, module, line, frame) : std::nullopt;
    if (!clause) return Value();
    if (*clause == kNoLine) continue;
    if (std::optional<Value> result = result_of_block(state, module, *clause, frame)) return result;
  }
  return std::nullopt;
}

}  // namespace

Value target_of(Evaluation& state, const Value& callee, const Node& at) {
  const Value& value = callee.without_none();
  if (value.is<Partial>()) return target_of(state, *value.as<Partial>()->function, at);
  if (!value.is<Class>() && !value.is<Instance>()) return value;
  return attribute(state, value, value.is<Class>() ? "__init__" : "__call__", at);
}

std::shared_ptr<Frame> enter(Evaluation& state, const Node& call, const FramePtr& caller,
                             const Value& callee) {
  const Value target = target_of(state, callee, call);
  const auto* function = target.as<Function>();
  if (function == nullptr) return nullptr;
  const size_t id = llvm::hash_combine(&call, function->definition, id_of(caller));
  return std::make_shared<Frame>(
      Frame{function->definition, function->closure, id, callee, &call, caller});
}

Value result_of(Evaluation& state, const Node& at, const FramePtr& frame, const Value& callee) {
  const FramePtr inner = enter(state, at, frame, callee);
  if (!inner) return unknown_from({{target_of(state, callee, at)}}, Cause::kRunTime);
  const Node& function = *inner->node;
  for (const Node* decorator : decorators_of(function)) {
    if (!is_among("classmethod property staticmethod", decorator->text) &&
        (has_opaque_decorator(state.resolver.classes, function) ||
         state.resolver.names.external_name(decorator->is(kCall) ? (*decorator)[0] : *decorator)
             .empty()))
      return Unknown{Cause::kDecorated};
  }
  // A cache gives the same answer to each call.
  const bool is_cached = has_decorator(function, "cache") || has_decorator(function, "lru_cache") ||
                         has_decorator(function, "cached_property");
  const llvm::SaveAndRestore frozen(state.choices.allow,
                                    is_cached ? Choices::Allow::kNone : state.choices.allow);
  for (const Frame* outer = frame.get(); outer != nullptr;
       outer = (outer->call ? outer->caller : outer->outer).get()) {
    if (outer->node == &function || !state.take_step()) return {};
  }
  if (is_generator(function) || (is_async(function) && at.is(kCall) && !at.parent->is(kAwait)))
    return {};
  Value value =
      function.is(kLambda)
          ? evaluate(state, function.last(), inner)
          : result_of_block(state, *function.module, function.line, inner).value_or(None{});
  if (!value.is<Unknown>()) return value;
  // What is wrong deep in the function would only puzzle whoever reads the call.
  Unknown unknown = *value.as<Unknown>();
  if (unknown.cause >= Cause::kInput && unknown.cause <= Cause::kRunTime) unknown.culprit = nullptr;
  return annotated(state, function.find_child(kAnnotation), unknown);
}

Value evaluate_call(Evaluation& state, const Node& call, const FramePtr& frame) {
  Value callee;
  if (call[0].is(kAttribute)) {
    const std::string_view method = call[0].text;
    const Value object = evaluate(state, call[0][0], frame);
    if (object.is_data() && (!object.is<EnumMember>() || is_modelled_method(method)))
      return call_on_data(state, call, frame, &object, method);
    const auto* chance = object.without_none().as<Foreign>();
    if (chance != nullptr && chance->maker.ends_with("Random") && method == "choice" &&
        call.children.size() == 2)
      return pick(state, call, frame);
    callee = object.is(Cause::kAmbiguousModule) ? evaluate(state, call[0], frame)
                                                : attribute(state, object, method, call[0]);
  } else {
    callee = evaluate(state, call[0], frame);
  }
  const Value& target = callee.without_none();
  if (target.is<External>()) return call_external(state, call, frame, target.as<External>()->name);
  if (target.is<Class>()) {
    const ClassFacts& facts = state.resolver.classes.facts(*target.type()->definition);
    if (is_enum(state, *target.type()->definition)) return call_enum(state, call, frame, target);
    return facts.is_modelled ? Value(Instance{*target.type(), &call, frame})
                             : Unknown{Cause::kUnmodelledClass};
  }
  const auto* unknown = target.as<Unknown>();
  if (unknown == nullptr) {
    const bool makes_object = target.is<Partial>() && target.as<Partial>()->function->is<Class>();
    return makes_object ? Value() : result_of(state, call, frame, target);
  }
  // A caller may yet pass the string that `what.upper()` is called on.
  if (unknown->cause != Cause::kParameter || is_modelled_method(call[0].text) ||
      call[0].text == "choice") {
    return Unknown{unknown->cause, unknown->cause > Cause::kRunTime ? unknown->culprit : nullptr,
                   unknown->parameter};
  }
  return Unknown{Cause::kInput, nullptr, unknown->parameter};
}

}  // namespace assertcat::python
