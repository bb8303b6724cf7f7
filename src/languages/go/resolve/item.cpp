#include "languages/go/resolve/item.h"

#include <algorithm>

#include <llvm/ADT/STLExtras.h>

namespace assertcat::go {
namespace {

// Null for the package's block.
Node block_around(Node node) {
  do {
    node = node.parent();
  } while (node && !llvm::is_contained({"block", "if_statement", "for_statement", "type_case",
                                        "expression_switch_statement", "type_switch_statement",
                                        "expression_case", "default_case", "communication_case"},
                                       node.kind()));
  return node;
}

bool declares_with_colon(Node clause) {
  return std::ranges::any_of(clause.children_and_tokens(), [](Node part) { return part.is(":="); });
}

}  // namespace

Code Code::inner() const {
  const std::vector<Node> children = node.children();
  return at(children.empty() ? Node() : children.front());
}

File& Code::file() const { return item->file(); }

Item::Item(File& file, Parser& parser, std::string_view text, size_t begin, size_t end)
    : file_(file), tree_(parser, text, begin, end) {
  std::vector<Node> names;
  for (const Node node : tree_.root().descendants()) {
    if (!node.kind().ends_with("identifier")) {
      declare_in(node);
      continue;
    }
    mentions_[node.text()].push_back(node);
    if (!node.is("field_identifier")) names.push_back(node);
  }
  bind(names);
}

std::span<const Node> Item::mentions(std::string_view word) const {
  const auto found = mentions_.find(word);
  return found == mentions_.end() ? std::span<const Node>() : found->second;
}

const Declaration* Item::binding_of(Node name) const {
  const auto found = bindings_.find(name);
  return found == bindings_.end() ? nullptr : found->second;
}

void Item::declare_in(Node node) {
  const std::string_view kind = node.kind();
  if (kind == "const_declaration") {
    declare_constants(node);
  } else if (kind == "var_spec") {
    declare_names(Form::kVariable, node, node.fields("name"), node.field("value"),
                  node.field("type"));
  } else if (kind == "short_var_declaration" ||
             ((kind == "range_clause" || kind == "receive_statement") &&
              declares_with_colon(node))) {
    declare_names(Form::kVariable, node, node.field("left").children(), node.field("right"), {});
  } else if (kind == "type_switch_statement") {
    for (const Node name : node.field("alias").children()) {
      declare(Form::kVariable, name, node, node, node.field("value").end());
    }
  } else if (kind == "type_spec" || kind == "type_alias") {
    declare(Form::kType, node.field("name"), node, block_around(node), node.begin()).type = {
        this, node.field("type")};
  } else if (kind == "type_parameter_declaration") {
    for (const Node name : node.fields("name")) {
      declare(Form::kType, name, node, node.parent().parent(), node.parent().begin());
    }
  } else if (is_function(node)) {
    if (const Node name = node.field("name")) {
      declare(kind == "method_declaration" ? Form::kMethod : Form::kFunction, name, node, {}, 0);
    }
    declare_parameters(node);
    for (const Node part : node.field("receiver").descendants()) {
      if (!part.is("type_elem")) continue;
      declare(Form::kType, part.children().front(), part, node, node.begin());
    }
  }
}

// `values` is a list, or the operand of a `range` or a receive.
void Item::declare_names(Form form, Node owner, const std::vector<Node>& names, Node values,
                         Node type) {
  const bool is_list = values.is("expression_list");
  const std::vector<Node> each = is_list ? values.children() : std::vector<Node>{values};
  const Node scope = block_around(owner);
  for (const auto [index, name] : llvm::enumerate(names)) {
    Declaration& declared = declare(form, name, owner, scope, owner.end());
    declared.index = index;
    declared.type = {this, type};
    if (!each.empty()) declared.first_value = {this, each.front()};
    if (is_list && each.size() == names.size()) declared.value = {this, each[index]};
  }
}

// A spec without values repeats the last that has them.
void Item::declare_constants(Node group) {
  Node pattern;
  size_t iota = 0;
  for (const Node spec : group.children()) {
    if (spec.field("value")) pattern = spec;
    const size_t first = declarations_.size();
    declare_names(Form::kConstant, spec, spec.fields("name"), pattern.field("value"),
                  pattern.field("type"));
    for (size_t index = first; index < declarations_.size(); ++index) {
      declarations_[index].iota = iota;
    }
    ++iota;
  }
}

// The receiver, named results and a `...` parameter get no argument of their own.
void Item::declare_parameters(Node function) {
  const Node body = function.field("body");
  for (const std::string_view list : {"receiver", "parameters", "result"}) {
    if (!function.field(list).is("parameter_list")) continue;
    size_t index = 0;
    for (const Node group : function.field(list).children()) {
      const bool is_single = group.is("parameter_declaration");
      const Form form = list == "parameters" && is_single ? Form::kParameter : Form::kVariable;
      for (const Node name : group.fields("name")) {
        Declaration& declared = declare(form, name, function, body ? body : group, body.begin());
        declared.index = index++;
        if (is_single) declared.type = {this, group.field("type")};
      }
    }
  }
}

Declaration& Item::declare(Form form, Node name, Node owner, Node scope, size_t visible_from) {
  declarations_.push_back({.form = form,
                           .name = {this, name},
                           .owner = {this, owner},
                           .scope = scope,
                           .visible_from = visible_from});
  return *(bindings_[name] = &declarations_.back());
}

// One pass in the order of the text, with a stack of the visible locals of each name.
void Item::bind(const std::vector<Node>& names) {
  std::vector<Declaration*> locals;
  for (Declaration& declared : declarations_) {
    if (declared.scope) locals.push_back(&declared);
  }
  std::ranges::sort(locals, {}, [](const Declaration* local) {
    return std::pair(local->visible_from, local->name->begin());
  });
  llvm::StringMap<std::vector<Declaration*>> stacks;
  const auto visible = [&](std::string_view name, size_t offset) -> Declaration* {
    std::vector<Declaration*>& stack = stacks[name];
    while (!stack.empty() && stack.back()->scope.end() < offset) stack.pop_back();
    return stack.empty() ? nullptr : stack.back();
  };
  auto next = locals.begin();
  const auto open_until = [&](size_t offset) {
    for (; next != locals.end() && (*next)->visible_from <= offset; ++next) {
      Declaration& local = **next;
      Declaration* earlier = visible(local.name->text(), local.visible_from);
      // `:=` assigns to a name that its block already has.
      if (earlier != nullptr && earlier->scope == local.scope) {
        earlier->may_change = local.may_change = true;
      } else {
        stacks[local.name->text()].push_back(&local);
      }
    }
  };
  for (const Node name : names) {
    open_until(name.begin());
    Declaration* local = visible(name.text(), name.end());
    if (local == nullptr || !bindings_.try_emplace(name, local).second) continue;
    local->uses.push_back(name);
    local->may_change |= may_write(name);
    const Node parent = with_parentheses(name).parent();
    if (parent.is("selector_expression")) local->selectors.push_back(parent);
  }
  open_until(SIZE_MAX);
}

bool is_function(Node node) {
  return node.is("function_declaration") || node.is("method_declaration") ||
         node.is("func_literal");
}

Node named_function_around(Node node) {
  while (node && !node.is("function_declaration") && !node.is("method_declaration")) {
    node = node.parent();
  }
  return node;
}

Node with_parentheses(Node node) {
  while (node.parent().is("parenthesized_expression")) node = node.parent();
  return node;
}

bool may_write(Node use) {
  const Node parent = with_parentheses(use).parent();
  if (parent.is("expression_list")) return parent.field_name() == "left";
  if (parent.is("unary_expression")) return parent.field("operator").is("&");
  return parent.is("inc_statement") || parent.is("dec_statement");
}

std::string_view receiver_type_of(Node function) {
  for (const Node node : function.field("receiver").descendants()) {
    if (node.is("type_identifier")) return node.text();
  }
  return "";
}

}  // namespace assertcat::go
