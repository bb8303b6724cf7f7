#include "languages/python/sites/raises.h"

#include <algorithm>

#include <llvm/Support/SaveAndRestore.h>

#include "languages/python/syntax/blocks.h"
#include "languages/python/syntax/line_filters.h"

namespace assertcat::python {

using enum NodeKind;

bool Raises::may_raise(const Node& call) {
  if (const auto known = known_.find(&call); known != known_.end()) return known->second;
  const auto callees = resolver_.classes.callees(call);
  bool raises = std::ranges::any_of(
      callees, [&](const Callee& each) { return function_may_raise(*each.function); });
  // Of an object whose class is not evident, any method of that name may be meant.
  if (callees.empty() && depth_ == 0 && call[0].is(kAttribute) &&
      resolver_.names.external_name(call[0]).empty()) {
    raises = method_may_raise(call[0].text);
  }
  // What a variable holds, only evaluation tells.
  raises = raises || (callees.empty() && depth_ == 0 && !call[0].is(kAttribute) &&
                      resolver_.names.external_name(call[0]).empty());
  return known_[&call] = raises;
}

const std::vector<int>& Raises::statements_with(Hazard hazard, Module& module, int header) {
  const auto [entry, is_new] = statements_.try_emplace({&module, header, hazard});
  const auto raises = [&](const Node& node) {
    return node.is(kCall) ? may_raise(node) : node.is(kSubscript) || node.is(kYield);
  };
  const auto holds_it = [&](int line) {
    return hazard == Hazard::kAnything || is_jump(module, line) ||
           (hazard == Hazard::kRaise && module.statement(line).any(raises));
  };
  const int end = header == kNoLine ? module.lines().size() : module.lines()[header].after;
  for (int line = header + 1, after = 0; is_new && line < end; line = after) {
    after = end_of_statement(module, line);
    if (!module.lines()[line].opens_scope() && llvm::any_of(llvm::seq(line, after), holds_it))
      entry->second.push_back(line);
  }
  return entry->second;
}

bool Raises::method_may_raise(std::string_view name) {
  if (const auto known = by_name_.find(name); known != by_name_.end()) return known->second;
  const auto raises = [&](const Node* node) {
    return node->is(kDef) && class_of_method(*node) != nullptr && function_may_raise(*node);
  };
  return by_name_[name] = std::ranges::any_of(
             resolver_.project.some_mentions(name, may_define_function), raises);
}

bool Raises::function_may_raise(const Node& function) {
  if (const auto [known, is_new] = known_.try_emplace(&function, false); !is_new)
    return known->second;
  const llvm::SaveAndRestore deeper(depth_, depth_ + 1);
  Module& module = *function.module;
  const auto raises = [&](const Node& node) {
    return node.is(kCall)
               ? may_raise(node)
               : node.is(kSubscript) && node[0].is(kName) && !scope_of(node).is_module() &&
                     resolver_.names.variable_in({&module}, node[0].text) != nullptr;
  };
  for (int line = function.line + 1; line < module.lines()[function.line].after; ++line) {
    const LineKind kind = effective_kind(module, line);
    if (kind == LineKind::kRaise || kind == LineKind::kAssert ||
        !resolver_.project.allows_depth(depth_) || module.statement(line).any(raises))
      return known_[&function] = true;
  }
  return false;
}

}  // namespace assertcat::python
