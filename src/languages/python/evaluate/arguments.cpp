#include "languages/python/evaluate/arguments.h"

#include <algorithm>

namespace assertcat::python {
namespace {

using enum NodeKind;

bool takes_position(const Node* parameter) {
  return parameter->is(kParameter) && parameter->style <= Style::kPositionalOnly;
}

bool takes_keyword(const Node& parameter, std::string_view name) {
  return parameter.is(kParameter) && parameter.text == name &&
         (parameter.style == Style::kPlain || parameter.style == Style::kKeywordOnly);
}

void add_arguments(Evaluation& state, llvm::ArrayRef<const Node*> nodes, const FramePtr& frame,
                   Arguments& arguments) {
  for (const Node* node : nodes) {
    if (node->is(kKeyword)) {
      arguments.keywords.reserve(nodes.size());
      arguments.keywords.emplace_back(node->text, Argument{node->children.front(), frame});
    } else if (node->is(kDoubleStarred)) {
      const Value more = evaluate(state, (*node)[0], frame);
      if (!more.is(Collection::kDict)) arguments.more_keywords = unknown_from({&more, 1});
      for (const Value& pair : more.is(Collection::kDict) ? more.items() : Values()) {
        if (const std::string* name = pair.items()[0].text())
          arguments.keywords.emplace_back(*name, Argument{node, frame, pair.items()[1]});
      }
    } else if (arguments.more_positional) {
      continue;
    } else if (node->is(kStarred)) {
      const Value more = iterate(state, evaluate(state, (*node)[0], frame));
      if (more.is<Unknown>()) arguments.more_positional = more;
      for (const Value& item : more.items()) arguments.positional.push_back({node, frame, item});
    } else {
      arguments.positional.push_back({node, frame});
    }
  }
}

// In a cycle of calls, an argument stays the same only if it is a constant or is handed on in its
// place.
Argument in_any_round(Evaluation& state, Argument argument, const Node& parameter,
                      const Frame& frame) {
  if (!frame.is_recursive || argument.value) return argument;
  const bool may_differ = argument.node->any([&](const Node& node) {
    const Variable* variable = node.is(kName) ? state.resolver.names.variable_of(node) : nullptr;
    if (variable == nullptr || variable->scope.is_module()) return false;
    const Node* source = variable->only_binding();
    return &node != argument.node || source == nullptr || !source->is(kParameter) ||
           (source->parent == parameter.parent && source != &parameter);
  });
  if (may_differ) argument.value = Unknown{Cause::kRecursion, argument.node};
  return argument;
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

Arguments arguments_of(Evaluation& state, const Node& call, const FramePtr& frame,
                       const Value& callee) {
  Arguments arguments;
  const Value* inner = &callee.without_none();
  llvm::SmallVector<const Partial*, 1> partials;
  for (; inner->is<Partial>(); inner = partials.back()->function.get())
    partials.push_back(inner->as<Partial>());
  if (inner->is<Class>() || inner->is<Instance>()) {
    arguments.positional.push_back(
        {.value = inner->is<Class>() ? Instance{*inner->type(), &call, frame} : *inner});
  } else if (inner->is<Function>() && inner->as<Function>()->self) {
    arguments.positional.push_back({.value = *inner->as<Function>()->self});
  }
  for (const Partial* partial : llvm::reverse(partials)) {
    add_arguments(state, partial->call->children.drop_front(2), partial->frame, arguments);
  }
  if (call.is(kCall)) add_arguments(state, call.children.drop_front(), frame, arguments);
  return arguments;
}

std::optional<Argument> argument_for(Evaluation& state, const Node& parameter, const Frame& frame) {
  const Arguments arguments = arguments_of(state, *frame.call, frame.caller, frame.value);
  const auto siblings = parameter.parent->children;
  const size_t position =
      std::count_if(siblings.begin(), std::ranges::find(siblings, &parameter), takes_position);
  const auto value_of = [&](const Argument& each) {
    return evaluate(state, in_any_round(state, each, parameter, frame));
  };
  std::vector<Value> rest;
  if (parameter.style == Style::kRest) {
    if (arguments.more_positional) return Argument{.value = arguments.more_positional};
    for (size_t index = position; index < arguments.positional.size(); ++index) {
      rest.push_back(value_of(arguments.positional[index]));
    }
    return Argument{frame.call, frame.caller, make_container(Collection::kTuple, std::move(rest))};
  }
  if (parameter.style == Style::kRestKeywords) {
    if (arguments.more_keywords) return Argument{.value = arguments.more_keywords};
    for (const auto& [name, argument] : arguments.keywords) {
      if (std::ranges::any_of(siblings, [&](auto* each) { return takes_keyword(*each, name); }))
        continue;
      rest.push_back(make_container(Collection::kTuple, {name, value_of(argument)}));
    }
    return Argument{frame.call, frame.caller, make_container(Collection::kDict, std::move(rest))};
  }
  const std::optional<Argument> argument =
      arguments.find(takes_position(&parameter) ? std::optional(position) : std::nullopt,
                     parameter.style == Style::kPositionalOnly ? "" : parameter.text);
  if (argument) return in_any_round(state, *argument, parameter, frame);
  if (parameter.assigned() != nullptr) return Argument{parameter.assigned(), frame.outer};
  return std::nullopt;
}

Value evaluate(Evaluation& state, const Argument& argument) {
  return argument.value ? *argument.value : evaluate(state, *argument.node, argument.frame);
}

Value evaluate_parameter(Evaluation& state, const Node& parameter, const FramePtr& frame) {
  const bool has_frame = frame && frame->node == parameter.parent;
  if (has_frame && frame->call != nullptr) {
    state.frames_read.emplace_back(&parameter, frame->id);
    const std::optional<Argument> argument = argument_for(state, parameter, *frame);
    return argument ? evaluate(state, *argument) : Unknown{Cause::kMissingArgument, frame->call};
  }
  if (std::optional<Value> self = value_of_self(parameter)) return has_frame ? frame->value : *self;
  if (has_frame)
    return Unknown{Cause::kDependsOnObject, &parameter, frame->value.type()->parameter};
  return Unknown{Cause::kParameter, &parameter, &parameter, parameter.style >= Style::kRest};
}

}  // namespace assertcat::python
