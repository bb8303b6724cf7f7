// What annotations tell: the class of an object, and the fields of a dataclass.
#include <algorithm>

#include "python/evaluate/evaluator.h"
#include "python/syntax/words.h"

namespace assertcat::python {
namespace {

using enum NodeKind;

// The dotted name of the one class that an annotation allows beside None, quoted or not; else "".
std::string_view class_named_by(std::string_view annotation) {
  std::string_view found;
  for (llvm::StringRef rest = annotation; !rest.empty();) {
    const auto [word, after] = llvm::getToken(rest, " \t\n[]|,\"'");
    rest = after;
    const std::string_view last = word.substr(word.rfind('.') + 1);
    if (word.empty() ||
        llvm::is_contained({"None", "Optional", "Union", "Final", "ClassVar"}, last))
      continue;
    if (!found.empty()) return {};
    found = word;
  }
  return found;
}

const Node* annotation_in(const Node& statement) {
  return statement.is(kAssign) && statement[0].is(kName) ? statement.find_child(kAnnotation)
                                                         : nullptr;
}

bool is_field(const Node* annotation) {
  return annotation != nullptr && !contains(annotation->module->text_of(*annotation), "ClassVar");
}

}  // namespace

Value Evaluator::annotated(const Node* annotation, Value value) {
  if (annotation == nullptr || !value.is(Type::kUnknown)) return value;
  auto [head, rest] =
      llvm::StringRef(class_named_by(annotation->module->text_of(*annotation))).split('.');
  if (head.empty() || llvm::is_contained({"str", "int", "bool", "dict", "Any"}, head)) return value;
  Value type = evaluate_name(*annotation, head, nullptr);
  while (!rest.empty()) {
    std::tie(head, rest) = rest.split('.');
    type = attribute(type, head, *annotation);
  }
  // Any class with the right methods meets a protocol.
  const auto is_protocol = [](const Node* base) {
    return base->any([](const Node& node) { return node.text == "Protocol"; });
  };
  if (!type.is(Type::kClass) || is_enum(*type.node) ||
      std::ranges::any_of(type.node->children, is_protocol)) {
    return value;
  }
  return {
      .type = Type::kInstance, .may_be_subclass = true, .node = type.node, .needs = value.needs};
}

const Node* Evaluator::annotation_of(const Node& definition, std::string_view name) {
  for (const Node* each : lineage(definition)) {
    for (const Node* node : each->module->mentions(name).nodes) {
      if (!node->is_child(kAssign, 0) || scope_of(*node) != body_of(*each)) continue;
      if (is_field(annotation_in(*node->parent))) return annotation_in(*node->parent);
    }
  }
  return nullptr;
}

bool Evaluator::has_fields(const Node& definition) {
  const auto is_plain = [](const std::string& base) {
    return llvm::is_contained({"builtins.object", "abc.ABC", "typing.Generic", "typing.Protocol"},
                              base);
  };
  const auto is_decorated = [](const Node* each) { return !decorators_of(*each).empty(); };
  return std::ranges::any_of(lineage(definition), is_decorated) ||
         !std::ranges::all_of(external_bases(definition), is_plain);
}

// Only for a plain dataclass or NamedTuple do we know how its arguments become its fields.
Value Evaluator::field(const Value& object, std::string_view name,
                       std::span<const Node* const> owners, const Node& at) {
  const Node& definition = *object.node;
  const std::vector<const Node*> decorators = decorators_of(definition);
  const auto is_dataclass = [](const Node* each) {
    return (each->is(kCall) ? (*each)[0] : *each).text == "dataclass";
  };
  const bool is_plain =
      decorators.empty()
          ? external_bases(definition) == std::vector<std::string>{"typing.NamedTuple"}
          : decorators.size() == 1 && is_dataclass(decorators[0]) && definition.children.empty();
  if (!is_plain || lineage(definition).size() > 1 || !owners_of(object, "__init__").empty()) {
    return unknown(&at, "is a field, which each object may set");
  }
  if (object.call == nullptr || object.may_be_subclass) return depends_on(object, at);

  Module& module = *definition.module;
  size_t position = 0;
  for (int line = definition.line + 1; line < module.lines()[definition.line].after;
       line = module.lines()[line].after) {
    if (module.lines()[line].kind != LineKind::kSimple) continue;
    const Node& statement = module.subject(line);
    // `field(init=False)` and its like change the positions.
    if (statement.is(kUnparsed) ||
        (statement.is(kAssign) && statement.last().find_child(kKeyword) != nullptr &&
         contains(module.text_of(statement), "init")))
      return unknown(&at);
    if (!is_field(annotation_in(statement))) continue;
    if (statement[0].text == name) break;
    ++position;
  }
  const std::optional<Argument> argument =
      arguments_of(*object.call, object.frame, {}).find(position, name);
  Value value = argument         ? evaluate(*argument)
                : owners.empty() ? unknown(&at)
                                 : class_member(*owners[0], object, name, at);
  if (value.is(Type::kForeign)) return unknown(&at);
  return holds_mutable(value) ? require_constant(std::move(value), body_of(definition), name, at)
                              : value;
}

}  // namespace assertcat::python
