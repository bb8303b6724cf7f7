#include <algorithm>

#include <llvm/ADT/Hashing.h>

#include "python/evaluate/evaluator.h"
#include "python/program/sdk_names.h"
#include "python/syntax/words.h"
#include "python/values/builtins.h"

namespace assertcat::python {
namespace {

using enum NodeKind;

// They call the function with the arguments that it was called with, and at no other time.
constexpr std::string_view kTransparentDecorators =
    "abstractmethod asynccontextmanager cache cached_property classmethod contextmanager final "
    "lru_cache no_type_check override property staticmethod wraps";

// The expression that a function returns, if its one `return` is a statement of its own body.
const Node* only_result_of(const Node& function) {
  if (function.is(kLambda)) return &function.last();
  Module& module = *function.module;
  const std::span<const Line> lines = module.lines();
  int found = kNoLine;
  for (int line = function.line + 1; line < lines[function.line].after;
       line = lines[line].opens_scope() ? lines[line].after : line + 1) {
    if (lines[line].kind != LineKind::kReturn) continue;
    if (found != kNoLine || lines[line].parent != function.line) return nullptr;
    found = line;
  }
  const size_t begin = lines[function.line].begin;
  const std::string_view body =
      std::string_view(module.source().text)
          .substr(begin, lines[lines[function.line].after - 1].end - begin);
  if (found == kNoLine || find_word(body, "yield") != std::string_view::npos) return nullptr;
  const Node& statement = module.subject(found);
  return statement.is(kReturn) && statement.children.size() == 1 ? &statement[0] : nullptr;
}

// True for a decorator that calls what it wraps as `function(*args, **kwargs)`, and reads those two
// nowhere else.
bool only_forwards(const Node& decorator) {
  Module& module = *decorator.module;
  const auto is_forwarding = [](const Node* node) {
    const Node* call = node->parent->parent;
    return call != nullptr && call->is(kCall) && call->children.size() == 3 &&
           (*call)[1].is(kStarred) && (*call)[2].is(kDoubleStarred);
  };
  for (int line = decorator.line + 1; line < module.lines()[decorator.line].after; ++line) {
    if (module.lines()[line].kind != LineKind::kDef) continue;
    const Node& inner = module.subject(line);
    if (inner.children.size() < 2 || inner[0].style != Style::kRest ||
        inner[1].style != Style::kRestKeywords)
      continue;
    size_t reads = 0;
    for (const Node* parameter : inner.children.take_front(2)) {
      for (const Node* node : module.mentions(parameter->text).nodes) {
        if (!node->is(kName) || !module.encloses(line, node->line)) continue;
        if (!is_forwarding(node)) return false;
        ++reads;
      }
    }
    return reads > 0;
  }
  return false;
}

// What a library makes from nothing of ours is nothing of ours.
bool makes_foreign_object(const Node& call, std::string_view name) {
  const auto is_plain = [](const Node* argument) {
    return !argument->any(
        [](const Node& node) { return node.is(kName) && node.text != "__name__"; });
  };
  return llvm::isUpper(name[name.rfind('.') + 1]) ||
         std::ranges::all_of(call.children.drop_front(), is_plain);
}

}  // namespace

Value Evaluator::instance_of(const Value& made_by, const Node& call, const FramePtr& frame) {
  return {.type = Type::kInstance,
          .may_be_subclass = made_by.may_be_subclass,
          .node = made_by.node,
          .call = &call,
          .frame = frame};
}

Value Evaluator::target_of(const Value& callee) {
  if (callee.is(Type::kPartial)) return target_of(callee.items()[0]);
  if (callee.is(Type::kInstance)) return member(callee, "__call__", *callee.node);
  return callee.is(Type::kClass) ? member(callee, "__init__", *callee.node) : callee;
}

bool Evaluator::enter(Frame& frame) {
  frame.id = llvm::hash_combine(frame.call, id_of(frame.caller));
  const Value target = target_of(frame.callee);
  if (!target.is(Type::kFunction)) return false;
  frame.function = target.node;
  frame.closure = target.frame;
  return true;
}

const Node* Evaluator::opaque_decorator(const Node& function) {
  for (const Node* decorator : decorators_of(function)) {
    const Node& name = decorator->is(kCall) ? (*decorator)[0] : *decorator;
    if (!name.text.empty() &&
        find_word(kTransparentDecorators, name.text) != std::string_view::npos)
      continue;
    const std::vector<Value>& values = possible_values(name);
    if (values.size() != 1 || !values[0].is(Type::kFunction) || !only_forwards(*values[0].node))
      return decorator;
  }
  return nullptr;
}

Value Evaluator::evaluate_call(const Node& call, const FramePtr& frame) {
  Value callee = evaluate(call[0], frame);
  switch (callee.type) {
    case Type::kExternal:
      return call_external(call, frame, callee);
    case Type::kMethod:
      return call_on_data(call, frame, callee);
    case Type::kClass:
      if (!is_enum(*callee.node)) return instance_of(callee, call, frame);
      return call.children.size() == 2 ? find_enum_member(callee, "value", evaluate(call[1], frame))
                                       : unknown();
    case Type::kFunction:
      return annotated(callee.node->find_child(kAnnotation), call_function(call, frame, callee));
    case Type::kUnknown: {
      // A caller may yet pass the string that `what.upper()` is called on.
      const bool is_on_data =
          call[0].is(kAttribute) && is_modelled_method(call[0].text) && callee.needs != nullptr;
      callee.is_an_assertion = false;
      return is_on_data ? callee : unknown();
    }
    default:
      return unknown();
  }
}

Value Evaluator::call_external(const Node& call, const FramePtr& frame, const Value& callee) {
  const size_t count = call.children.size() - 1;
  const std::string& name = callee.text;
  if (name == "functools.partial" && count > 0) {
    Value function = evaluate(call[1], frame);
    if (function.is(Type::kUnknown)) return function;
    return Value{.type = Type::kPartial, .call = &call, .frame = frame}.with_items({function});
  }
  if (name == "builtins.staticmethod" && count == 1) {
    const Value function = evaluate(call[1], frame);
    return function.is(Type::kFunction) ? unknown() : function;
  }
  if (name == "builtins.type" && count == 1)
    return attribute(evaluate(call[1], frame), "__class__", call);
  if (name == "typing.cast" && count == 2) return evaluate(call[2], frame);
  if (name == "builtins.super") {
    const Scope method = scope_of(call).function();
    if (method.is_module() || !method.outer().is_class()) return unknown();
    const Node* self = method.definition().find_child(kParameter);
    if (self == nullptr || !method.outer().definition().is(kClass)) return unknown();
    return Value{.type = Type::kSuper, .node = &method.outer().definition()}.with_items(
        {evaluate_parameter(*self, frame_for(method, frame))});
  }
  if (name == "builtins.getattr" && count >= 2) {
    const Value object = evaluate(call[1], frame);
    Value wanted = evaluate(call[2], frame);
    if (wanted.is(Type::kString)) return attribute(object, keep(wanted.text), call);
    if (!wanted.is(Type::kUnknown)) wanted = unknown();
    wanted.is_an_assertion = object.is_external(kAssertionsModule);
    return wanted;
  }
  if ((name == "importlib.import_module" || name == "pytest.importorskip" ||
       (name == "builtins.__import__" && count > 1)) &&
      count > 0) {
    const Value wanted = evaluate(call[1], frame);
    return wanted.is(Type::kString) ? find_module(call, wanted.text) : unknown();
  }
  if (name == "builtins.__import__" && count == 1) {
    const Value wanted = evaluate(call[1], frame);
    return wanted.is(Type::kString)
               ? find_module(call, wanted.text.substr(0, wanted.text.find('.')))
               : unknown();
  }
  if (name.starts_with("builtins.") || name == "itertools.product")
    return call_on_data(call, frame, callee);
  return makes_foreign_object(call, name) ? Value{.type = Type::kForeign, .call = &call}
                                          : unknown();
}

Value Evaluator::call_on_data(const Node& call, const FramePtr& frame, const Value& callee) {
  const Arguments arguments = arguments_of(call, frame, callee);
  if (arguments.more_positional) return *arguments.more_positional;
  if (arguments.more_keywords) return *arguments.more_keywords;
  std::vector<Value> positional;
  for (const Argument& argument : arguments.positional) {
    const Value value = evaluate(argument);
    positional.push_back(value.is(Type::kClass) && !callee.text.ends_with("format") &&
                                 !callee.text.ends_with("str") && !callee.text.ends_with("repr")
                             ? iterate(value)
                             : value);
  }
  std::vector<Value> pairs;
  pairs.reserve(arguments.keywords.size());
  for (const auto& [name, argument] : arguments.keywords) {
    pairs.push_back(make_container(Type::kTuple, {make_string(name), evaluate(argument)}));
  }
  const Value keywords = make_container(Type::kDict, std::move(pairs));
  if (callee.is(Type::kMethod))
    return call_method(callee.items()[0], callee.text, positional, keywords);
  return call_builtin(callee.text.substr(callee.text.find('.') + 1), positional, keywords);
}

// `at` is a kCall, or whatever else runs the function with no arguments.
Value Evaluator::call_function(const Node& at, const FramePtr& frame, const Value& callee) {
  if (!callee.is(Type::kFunction) || opaque_decorator(*callee.node) != nullptr) return unknown();
  const Node* result = only_result_of(*callee.node);
  if (result == nullptr) return unknown();
  for (const Frame* outer = frame.get(); outer != nullptr; outer = outer->caller.get()) {
    if (outer->function == callee.node) return unknown();
  }
  const FramePtr inner = std::make_shared<Frame>(
      Frame{.anchor = result, .call = &at, .caller = frame, .callee = callee});
  enter(*inner);
  const Value value = evaluate(*result, inner);
  // What is wrong deep in the function would only puzzle whoever reads the call.
  const bool is_own_fault = value.is(Type::kUnknown) && value.is_runtime &&
                            !value.is_an_assertion &&
                            body_of(*callee.node).encloses(scope_of(*value.node));
  return is_own_fault ? unknown() : value;
}

}  // namespace assertcat::python
