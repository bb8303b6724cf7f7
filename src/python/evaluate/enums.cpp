#include <algorithm>

#include "python/evaluate/evaluator.h"
#include "python/syntax/words.h"

namespace assertcat::python {

using enum NodeKind;

bool Evaluator::is_enum(const Node& definition) {
  return !definition.children.empty() &&
         std::ranges::any_of(external_bases(definition),
                             [](const std::string& base) { return base.starts_with("enum."); });
}

Value Evaluator::enum_member(const Node& definition, std::string_view name, Value value) {
  const std::vector<std::string> bases = external_bases(definition);
  const EnumStyle style = llvm::is_contained(bases, "enum.StrEnum")   ? kStrEnum
                          : llvm::is_contained(bases, "builtins.str") ? kMixesInStr
                                                                      : kPlainEnum;
  bool formats_itself = false;
  for (const Node* each : lineage(definition)) {
    for (const std::string_view hook :
         {"__str__", "__format__", "__new__", "_generate_next_value_", "value", "name"}) {
      if (variables(*each->module, hook).in(body_of(*each)) == nullptr) continue;
      if (hook != "__str__" && hook != "__format__")
        return unknown(nullptr, "is a member of an enum that makes its own values");
      formats_itself = true;
    }
  }
  if (value.is(Type::kForeign)) {
    const bool is_auto = (*value.call)[0].text == "auto";
    value = is_auto && style == kStrEnum && llvm::isASCII(name)
                ? make_string(llvm::StringRef(name).lower())
                : unknown();
  }
  if (style != kPlainEnum && !value.is(Type::kString)) value = unknown();
  return Value{.type = Type::kEnumMember,
               .integer = formats_itself ? std::min(style, kMixesInStr) : style,
               .text = std::string(name),
               .node = &definition}
      .with_items({std::move(value)});
}

Value Evaluator::find_enum_member(const Value& enumeration, std::string_view by,
                                  const Value& wanted) {
  if (wanted.is(Type::kUnknown)) return wanted;
  const Value members = iterate(enumeration);
  for (const Value& each : members.items()) {
    if (are_equal(attribute(each, by, *each.node), wanted) == true) return each;
  }
  return unknown();
}

Value Evaluator::iterate(const Value& value, Order order) {
  if (!value.is(Type::kClass) || !is_enum(*value.node)) return elements_of(value, order);
  Module& module = *value.node->module;
  const std::span<const Line> lines = module.lines();
  std::vector<Value> members;
  for (int line = value.node->line + 1; line < lines[value.node->line].after;
       line = lines[line].after) {
    const LineKind kind = lines[line].kind;
    if (kind == LineKind::kDef || kind == LineKind::kDecorator) continue;
    if (kind != LineKind::kSimple) return unknown();
    const Node& statement = module.subject(line);
    if (!statement.is(kAssign) || statement.assigned() == nullptr) continue;
    if (!statement[0].is(kName)) return unknown();
    if (statement[0].text.starts_with('_')) continue;
    Value each = member(value, statement[0].text, statement[0]);
    if (!each.is(Type::kEnumMember)) return unknown();
    // A second name for a value is no member of its own.
    const auto is_same = [&](const Value& other) { return are_equal(each, other) == true; };
    if (std::ranges::none_of(members, is_same)) members.push_back(std::move(each));
  }
  return make_container(Type::kTuple, std::move(members));
}

}  // namespace assertcat::python
