#include <algorithm>

#include "python/evaluate/evaluator.h"

namespace assertcat::python {
namespace {

using enum NodeKind;

bool takes_position(const Node* parameter) {
  return parameter->is(kParameter) &&
         (parameter->style == Style::kPlain || parameter->style == Style::kPositionalOnly);
}

bool takes_keyword(const Node& parameter, std::string_view name) {
  return parameter.is(kParameter) && parameter.text == name &&
         (parameter.style == Style::kPlain || parameter.style == Style::kKeywordOnly);
}

}  // namespace

std::optional<Argument> Arguments::find(std::optional<size_t> position,
                                        std::string_view name) const {
  if (position && *position < positional.size()) return positional[*position];
  for (size_t index = keywords.size(); index-- > 0;) {
    if (keywords[index].first == name) return keywords[index].second;
  }
  if (position && more_positional) return Argument{.value = more_positional};
  if (!name.empty() && more_keywords) return Argument{.value = more_keywords};
  return std::nullopt;
}

Arguments Evaluator::arguments_of(const Node& call, const FramePtr& frame, const Value& callee) {
  Arguments arguments;
  const Value* inner = &callee;
  std::vector<const Value*> partials;
  for (; inner->is(Type::kPartial); inner = inner->items().data()) partials.push_back(inner);
  if (inner->is(Type::kClass)) {
    arguments.positional.push_back({.value = instance_of(*inner, call, frame)});
  } else if (inner->is(Type::kInstance)) {
    arguments.positional.push_back({.value = *inner});
  } else if (inner->is(Type::kFunction) && !inner->items().empty()) {
    arguments.positional.push_back({.value = inner->items()[0]});
  }
  for (const Value* partial : llvm::reverse(partials)) {
    add_arguments(partial->call->children.drop_front(2), partial->frame, arguments);
  }
  if (call.is(kCall)) add_arguments(call.children.drop_front(), frame, arguments);
  return arguments;
}

void Evaluator::add_arguments(llvm::ArrayRef<const Node*> nodes, const FramePtr& frame,
                              Arguments& arguments) {
  for (const Node* node : nodes) {
    if (node->is(kKeyword)) {
      arguments.keywords.emplace_back(node->text, Argument{node->children.front(), frame});
    } else if (node->is(kDoubleStarred)) {
      const Value more = evaluate((*node)[0], frame);
      if (!more.is(Type::kDict)) {
        arguments.more_keywords = more.is(Type::kUnknown) ? more : unknown(node);
        continue;
      }
      for (const Value& pair : more.items()) {
        arguments.keywords.emplace_back(pair.items()[0].text,
                                        Argument{node, frame, pair.items()[1]});
      }
    } else if (arguments.more_positional) {
      continue;
    } else if (node->is(kStarred)) {
      const Value more = iterate(evaluate((*node)[0], frame));
      if (more.is(Type::kUnknown)) arguments.more_positional = more;
      for (const Value& item : more.items()) arguments.positional.push_back({node, frame, item});
    } else {
      arguments.positional.push_back({node, frame});
    }
  }
}

std::optional<Argument> Evaluator::argument_for(const Node& parameter, const Frame& frame) {
  const Arguments arguments = arguments_of(*frame.call, frame.caller, frame.callee);
  const auto siblings = parameter.parent->children;
  const size_t position =
      std::count_if(siblings.begin(), std::ranges::find(siblings, &parameter), takes_position);
  std::vector<Value> rest;
  if (parameter.style == Style::kRest) {
    if (arguments.more_positional) return Argument{.value = arguments.more_positional};
    for (size_t index = position; index < arguments.positional.size(); ++index) {
      rest.push_back(evaluate_passed(arguments.positional[index], parameter, frame));
    }
    return Argument{frame.call, frame.caller, make_container(Type::kTuple, std::move(rest))};
  }
  if (parameter.style == Style::kRestKeywords) {
    if (arguments.more_keywords) return Argument{.value = arguments.more_keywords};
    for (const auto& [name, argument] : arguments.keywords) {
      if (std::ranges::any_of(siblings, [&](auto* each) { return takes_keyword(*each, name); }))
        continue;
      rest.push_back(make_container(
          Type::kTuple, {make_string(name), evaluate_passed(argument, parameter, frame)}));
    }
    return Argument{frame.call, frame.caller, make_container(Type::kDict, std::move(rest))};
  }
  std::optional<Argument> argument =
      arguments.find(takes_position(&parameter) ? std::optional(position) : std::nullopt,
                     parameter.style == Style::kPositionalOnly ? "" : parameter.text);
  if (!argument && parameter.assigned() != nullptr)
    return Argument{parameter.assigned(), frame.closure};
  if (argument && changes_in_recursion(*argument, parameter, frame)) {
    return Argument{.value = evaluate_passed(*argument, parameter, frame)};
  }
  return argument;
}

bool Evaluator::changes_in_recursion(const Argument& argument, const Node& parameter,
                                     const Frame& frame) {
  if (!frame.is_recursive || argument.value) return false;
  const auto local_variable = [&](const Node& node) -> const Variable* {
    const Variable* variable = node.is(kName) ? variable_of(node) : nullptr;
    return variable != nullptr && !variable->scope.is_module() ? variable : nullptr;
  };
  if (const Variable* whole = local_variable(*argument.node)) {
    const Node* source = whole->bindings.empty() ? argument.node : whole->bindings.front();
    return !source->is(kParameter) || (source->parent == parameter.parent && source != &parameter);
  }
  return argument.node->any([&](const Node& node) { return local_variable(node) != nullptr; });
}

Value Evaluator::evaluate_passed(const Argument& argument, const Node& parameter,
                                 const Frame& frame) {
  if (!changes_in_recursion(argument, parameter, frame)) return evaluate(argument);
  return unknown(argument.node, "changes from one recursive call to the next");
}

Value Evaluator::evaluate_parameter(const Node& parameter, const FramePtr& frame) {
  const Node& function = *parameter.parent;
  if (frame && frame->function == &function) {
    world_.parameters.push_back({&parameter, frame->id});
    const std::optional<Argument> argument = argument_for(parameter, *frame);
    return argument ? evaluate(*argument) : unknown(frame->call, "lacks an argument");
  }
  const Scope owner = scope_of(function);
  if (function.is(kDef) && owner.is_class() && function.children.front() == &parameter &&
      takes_position(&parameter) && owner.definition().is(kClass) &&
      !has_decorator(function, "staticmethod")) {
    return {.type = has_decorator(function, "classmethod") ? Type::kClass : Type::kInstance,
            .may_be_subclass = true,
            .node = &owner.definition(),
            .needs = &function};
  }
  return {.text = "is a parameter", .node = &parameter, .needs = &function};
}

}  // namespace assertcat::python
