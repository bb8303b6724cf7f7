// A list, set or dictionary is a constant only if we see what every use of it does.
// `is_nested` says that it holds another such, which its items then expose.
#include <algorithm>

#include "python/evaluate/evaluator.h"
#include "python/program/sdk_names.h"
#include "python/syntax/words.h"

namespace assertcat::python {
namespace {

using enum NodeKind;

constexpr std::string_view kReadingMethods =
    "copy count difference get index intersection issubset issuperset items keys union values";
constexpr std::string_view kReadingFunctions =
    "all any bool choice choices dict dumps enumerate format frozenset isinstance join len list "
    "max "
    "min print random_choice repr reversed sample set sorted str sum tuple zip "
    "critical debug error exception info log warning";

bool is_among(std::string_view names, std::string_view name) {
  return !name.empty() && find_word(names, name) != std::string_view::npos;
}

}  // namespace

bool Evaluator::may_be_mutated(Scope scope, std::string_view name, bool is_nested) {
  const auto [entry, is_new] = mutated_.try_emplace({scope, keep(name), is_nested}, false);
  if (!is_new) return entry->second;
  return entry->second = std::ranges::any_of(references(scope, name), [&](const Node* use) {
           if (use->is(kImport))
             return use->text != name && may_be_mutated(scope_of(*use), use->text, is_nested);
           if (use->is(kUnparsed)) return true;
           const Node* binder = binder_of(*use);
           return binder != nullptr ? binder->is(kAugmented) : may_mutate(*use, is_nested);
         });
}

bool Evaluator::may_mutate(const Node& use, bool is_nested) {
  const Node& parent = *use.parent;
  const auto is_mutated_as = [&](const Node& target, bool holds_more) {
    return target.any([&](const Node& node) {
      if (!node.is(kName)) return node.is(kAttribute) || node.is(kSubscript);
      const Variable* variable = variable_of(node);
      return variable == nullptr || may_be_mutated(variable->scope, node.text, holds_more);
    });
  };
  switch (parent.kind) {
    case kStatement:
    case kComparison:
    case kUnary:
    case kField:
    case kAssert:
    case kIfClause:
      return false;
    case kFor:
    case kForClause:
      return is_nested && is_mutated_as(parent[0], true);
    case kAssign:
    case kWalrus:
      return is_mutated_as(parent[0], is_nested) ||
             (!parent.parent->is(kStatement) && may_mutate(parent, is_nested));
    case kAttribute:
      return !is_among(kReadingMethods, parent.text) || !parent.is_child(kCall, 0) ||
             (is_nested && may_mutate(*parent.parent, true));
    case kSubscript:
      return use.is_child(kSubscript, 0) &&
             (binder_of(parent) != nullptr || (is_nested && may_mutate(parent, true)));
    case kBinary:
    case kStarred:
    case kDoubleStarred:
      return is_nested && may_mutate(parent, true);
    case kTuple:
    case kList:
    case kDict:
    case kPair:
      return may_mutate(parent, true);
    case kBoolean:
    case kConditional:
      return !use.is_child(kConditional, 1) && may_mutate(parent, is_nested);
    case kKeyword:
      return !parent.parent->is(kCall) || call_may_mutate(*parent.parent, use, is_nested);
    case kCall:
      return call_may_mutate(parent, use, is_nested);
    default:
      return true;
  }
}

bool Evaluator::call_may_mutate(const Node& call, const Node& argument, bool is_nested) {
  return std::ranges::any_of(possible_values(call[0]), [&](const Value& callee) {
    if (callee.is_an_assertion ||
        (callee.is(Type::kExternal) && callee.text.starts_with(kAssertionsModule)))
      return false;
    if (!callee.is(Type::kFunction)) {
      return !is_among(kReadingFunctions, call[0].text) || (is_nested && may_mutate(call, true));
    }
    const bool is_keyword = argument.parent->is(kKeyword);
    const size_t position = std::ranges::find(call.children, &argument) - call.children.begin() -
                            1 + callee.items().size();
    const Node& function = *callee.node;
    for (size_t index = 0; index < function.children.size(); ++index) {
      const Node& parameter = function[index];
      if (!parameter.is(kParameter)) continue;
      const bool is_rest = parameter.style == (is_keyword ? Style::kRestKeywords : Style::kRest);
      const bool gets_it =
          is_rest || call.find_child(kStarred) != nullptr ||
          (is_keyword ? parameter.text == argument.parent->text : index == position);
      if (gets_it && may_be_mutated(body_of(function), parameter.text, is_nested || is_rest))
        return true;
    }
    return false;
  });
}

}  // namespace assertcat::python
