// Enums, dataclasses and named tuples, in their plain forms only.
#include <algorithm>

#include "languages/python/evaluate/arguments.h"
#include "languages/python/syntax/words.h"

namespace assertcat::python {
namespace {

using enum NodeKind;

// The assignments and annotations of a class's body; none if it holds more than those and methods.
std::optional<Nodes> assignments_of(const Node& definition) {
  Module& module = *definition.module;
  const std::span<const Line> lines = module.lines();
  Nodes found;
  for (int line = definition.line + 1; line < lines[definition.line].after;
       line = lines[line].after) {
    if (lines[line].kind == LineKind::kDef || lines[line].kind == LineKind::kDecorator) continue;
    const Node& statement = module.subject(line);
    if (lines[line].kind == LineKind::kSimple &&
        (statement.is(kString) || statement.is(kStatement)))
      continue;
    if (!statement.is(kAssign) || !statement[0].is(kName) || statement.last().is(kAssign))
      return std::nullopt;
    found.push_back(&statement);
  }
  return found;
}

bool binds_any(Evaluation& state, const Node& definition,
               std::initializer_list<std::string_view> names) {
  return std::ranges::any_of(names, [&](auto name) {
    return state.resolver.names.variable_in(body_of(definition), name);
  });
}

Value read_enum(Evaluation& state, const Node& definition) {
  const ClassFacts& facts = state.resolver.classes.facts(definition);
  const std::optional<Nodes> assignments = assignments_of(definition);
  const bool is_str_enum = facts.library_bases.contains("enum.StrEnum");
  const bool is_string = is_str_enum || facts.library_bases.contains("builtins.str");
  Unknown unmodelled{Cause::kUnmodelledClass};
  if (!facts.is_modelled || facts.unfamiliar_base != nullptr || !assignments ||
      std::ranges::any_of(facts.bases, [](const Node* base) { return base->is(kClass); }) ||
      binds_any(state, definition,
                {"__eq__", "__init__", "_generate_next_value_", "name", "value"})) {
    return unmodelled;
  }
  const bool formats_as_value =
      is_str_enum && !binds_any(state, definition, {"__format__", "__str__"});
  std::vector<Value> pairs;
  int64_t autos = 0;
  for (const Node* statement : *assignments) {
    const std::string_view name = (*statement)[0].text;
    if (statement->assigned() == nullptr) continue;
    Value value = evaluate_as_chosen(state, statement->last(), nullptr);
    if (value.is<Foreign>() && value.as<Foreign>()->maker == "enum.auto" && llvm::isASCII(name)) {
      if (is_str_enum) value = llvm::StringRef(name).lower();
      if (!is_string && autos++ == std::ssize(pairs)) value = autos;
    }
    if (name.starts_with('_') || pairs.size() == kMaxMessagesPerCall || holds_mutable(value) ||
        !(is_string ? value.is<std::string>() : are_equal(value, value) == true)) {
      return unmodelled;
    }
    Value member = EnumMember{{&definition}, name, share(value), is_string, formats_as_value};
    for (const Value& earlier : pairs) {
      const std::optional<bool> is_alias =
          are_equal(*earlier.items()[1].as<EnumMember>()->value, value);
      if (!is_alias) return unmodelled;
      if (*is_alias) member = earlier.items()[1];
    }
    pairs.push_back(make_container(Collection::kTuple, {std::string(name), member}));
  }
  return make_container(Collection::kDict, std::move(pairs));
}

bool is_class_variable(const Node& annotation) {
  return contains(annotation.module->text_of(annotation), "ClassVar");
}

}  // namespace

bool is_enum(Evaluation& state, const Node& definition) {
  return llvm::any_of(state.resolver.classes.facts(definition).library_bases,
                      [](const auto& base) { return base.getKey().starts_with("enum."); });
}

const Value& members_of_enum(Evaluation& state, const Node& definition) {
  const auto [entry, is_new] =
      state.memory.enums.try_emplace(&definition, Unknown{Cause::kCircular});
  Value& members = entry->second;
  if (is_new) members = read_enum(state, definition);
  if (members.is(Cause::kCircular)) ++state.cycles_met;
  return members;
}

const Node* annotation_of(Evaluation& state, const Node& definition, std::string_view name) {
  for (const Node* each : state.resolver.classes.facts(definition).order) {
    const std::vector<const Node*>& mentions = each->module->mentions(name).nodes;
    for (auto node = std::ranges::upper_bound(mentions, each->line, {}, &Node::line);
         each->is(kClass) && node != mentions.end() &&
         each->module->encloses(each->line, (*node)->line);
         ++node) {
      const Node* annotation =
          (*node)->is_child(kAssign, 0) ? (*node)->parent->find_child(kAnnotation) : nullptr;
      if (annotation != nullptr && scope_of(**node) == body_of(*each)) return annotation;
    }
  }
  return nullptr;
}

std::optional<Value> field_of(Evaluation& state, const Instance& object, std::string_view name) {
  const Node& definition = *object.type.definition;
  Classes& classes = state.resolver.classes;
  const auto has_field = [&](const Node* each) {
    const Node* annotation =
        classes.facts(*each).is_record ? annotation_of(state, *each, name) : nullptr;
    return annotation != nullptr && !is_class_variable(*annotation);
  };
  if (object.type.may_be_subclass ? std::ranges::none_of(classes.descendants(definition), has_field)
                                  : !has_field(&definition))
    return std::nullopt;
  if (object.call == nullptr || object.type.may_be_subclass)
    return Unknown{Cause::kDependsOnObject, nullptr, object.type.parameter};

  // Bases and the options of a field change which argument it takes.
  const std::optional<Nodes> assignments = assignments_of(definition);
  const std::string_view text = definition.module->text_of_lines(
      definition.line - decorators_of(definition).size(), definition.line + 1);
  Unknown unmodelled{Cause::kUnmodelledClass};
  if (!assignments || classes.family({&definition}).size() > 1 ||
      find_word(text, "init") != text.npos || binds_any(state, definition, {"__init__"}))
    return unmodelled;
  size_t position = 0;
  for (const Node* statement : *assignments) {
    const Node* annotation = statement->find_child(kAnnotation);
    if (annotation == nullptr || is_class_variable(*annotation)) continue;
    const std::string_view source = definition.module->text_of(*statement);
    if (llvm::any_of(std::array{"init", "InitVar", "kw_only", "KW_ONLY"},
                     [&](auto word) { return find_word(source, word) != source.npos; }))
      return unmodelled;
    if ((*statement)[0].text != name) {
      ++position;
      continue;
    }
    const std::optional<Argument> argument =
        arguments_of(state, *object.call, object.frame, {}).find(position, name);
    if (!argument && (statement->assigned() == nullptr || statement->last().is(kCall)))
      return Value();
    const Value value = argument ? evaluate(state, *argument)
                                 : evaluate(state, statement->last(), object.type.closure);
    // A named tuple's field can also be reached by its position.
    if (holds_mutable(value) && !has_decorator(definition, "dataclass"))
      return Unknown{Cause::kMayChange};
    return read_assigned(state, (*statement)[0], value);
  }
  return unmodelled;
}

}  // namespace assertcat::python
