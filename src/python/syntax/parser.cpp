#include "python/syntax/parser.h"

#include <memory>
#include <vector>

#include <tree_sitter/api.h>

#include "python/bounds.h"
#include "python/syntax/grammar_rules.h"
#include "python/syntax/node_builder.h"

extern "C" const TSLanguage* tree_sitter_python();

namespace assertcat::python {
namespace {

using enum NodeKind;

std::vector<Rule> rules_by_symbol() {
  const TSLanguage* language = tree_sitter_python();
  std::vector<Rule> rules(ts_language_symbol_count(language));
  for (size_t symbol = 0; symbol < rules.size(); ++symbol) {
    rules[symbol] = ts_language_symbol_type(language, symbol) == TSSymbolTypeRegular
                        ? rule_for(ts_language_symbol_name(language, symbol))
                        : Rule{kOperator, Treatment::kToken};
  }
  return rules;
}

struct Grammar {
  Grammar() { ts_parser_set_language(parser.get(), tree_sitter_python()); }
  ~Grammar() { ts_tree_cursor_delete(&cursor); }

  std::unique_ptr<TSParser, decltype(&ts_parser_delete)> parser{ts_parser_new(), ts_parser_delete};
  std::vector<Rule> rules = rules_by_symbol();
  TSTreeCursor cursor{};
};

// Copies the grammar's tree, from where its cursor stands, into ours.
class Converter {
 public:
  Converter(Grammar& grammar, const ParseTarget& target, const FlatLine& flat, size_t added)
      : grammar_(grammar), target_(target), builder_(target, flat), added_(added) {}

  // Null if the tree is too deep.
  Node* convert_root() {
    NodeList roots;
    convert(roots, 0);
    return is_too_deep_ ? nullptr : roots.front();
  }

 private:
  struct Current {
    Rule rule;
    size_t begin;
    size_t end;
  };

  [[nodiscard]] size_t to_file_offset(size_t offset) const {
    return std::min<size_t>(target_.line.begin + std::max(offset, added_) - added_,
                            target_.line.end);
  }

  [[nodiscard]] Current current() const {
    const TSNode node = ts_tree_cursor_current_node(&grammar_.cursor);
    return {grammar_.rules[ts_node_symbol(node)], to_file_offset(ts_node_start_byte(node)),
            to_file_offset(ts_node_end_byte(node))};
  }

  [[nodiscard]] std::string_view source(const Current& node) const {
    return target_.text.substr(node.begin, node.end - node.begin);
  }

  // Tokens are named by the grammar, as "not in" may be spelled in many ways.
  [[nodiscard]] std::string_view token() const {
    return ts_node_type(ts_tree_cursor_current_node(&grammar_.cursor));
  }

  void convert(NodeList& out, int depth) {
    const Current node = current();
    const auto [kind, treatment] = node.rule;
    if (treatment == Treatment::kToken || treatment == Treatment::kSkip) return;
    if (depth > kMaxExpressionDepth) is_too_deep_ = true;
    if (is_too_deep_) return;
    if (treatment == Treatment::kLeaf) {
      out.push_back(make_leaf(node));
      return;
    }
    if (treatment == Treatment::kChain) {
      convert_chain(node, out, depth);
      return;
    }

    NodeList children;
    std::string_view first_token;
    TSTreeCursor* cursor = &grammar_.cursor;
    if (ts_tree_cursor_goto_first_child(cursor)) {
      const bool needs_token = kind == kUnary || treatment == Treatment::kComprehension ||
                               treatment == Treatment::kImports || treatment == Treatment::kPattern;
      if (needs_token && current().rule.treatment == Treatment::kToken) first_token = token();
      do {
        if (kind == kComparison && current().rule.treatment == Treatment::kToken) {
          children.push_back(builder_.make(kOperator, node.begin, node.begin));
          children.back()->text = token();
        }
        convert(children, depth + 1);
      } while (ts_tree_cursor_goto_next_sibling(cursor));
      ts_tree_cursor_goto_parent(cursor);
    }
    if (!is_too_deep_) assemble(node, first_token, children, out);
  }

  Node* make_leaf(const Current& node) {
    Node* string = node.rule.kind == kName ? builder_.string_at(node.begin) : nullptr;
    if (string != nullptr) return string;
    Node* leaf = builder_.make(node.rule.kind, node.begin, node.end);
    leaf->text = source(node);
    return leaf;
  }

  // Goes down the left side without recursion, as thousands of `+` are ordinary.
  void convert_chain(const Current& top, NodeList& out, int depth) {
    TSTreeCursor* cursor = &grammar_.cursor;
    size_t links = 0;
    for (; current().rule.treatment == Treatment::kChain; ++links) {
      ts_tree_cursor_goto_first_child(cursor);
    }
    NodeList operands;
    convert(operands, depth + 1);
    Current link = top;
    std::string_view symbol;
    for (; links > 0; --links) {
      ts_tree_cursor_goto_next_sibling(cursor);
      const std::string_view next_symbol = token();
      if (!symbol.empty() && next_symbol != symbol && !is_too_deep_) {
        NodeList left;
        assemble(link, symbol, operands, left);
        operands = std::move(left);
        ++depth;
      }
      symbol = next_symbol;
      ts_tree_cursor_goto_next_sibling(cursor);
      convert(operands, depth + 1);
      ts_tree_cursor_goto_parent(cursor);
      link = current();
    }
    if (!is_too_deep_) assemble(top, symbol, operands, out);
  }

  void assemble(const Current& node, std::string_view token, NodeList& children, NodeList& out) {
    const auto [kind, treatment] = node.rule;
    const bool starts_with_operand =
        kind == kCall || kind == kAttribute || kind == kSubscript || kind == kBinary;
    if (starts_with_operand && children.front()->is(kStarred) &&
        !children.front()->children.empty()) {
      // The grammar reads `*f()` as a call of `*f`.
      children.front() = const_cast<Node*>(children.front()->children.front());
      NodeList inner;
      assemble({node.rule, children.front()->begin, node.end}, token, children, inner);
      out.push_back(builder_.make(kStarred, node.begin, node.end, inner));
      return;
    }
    switch (treatment) {
      case Treatment::kSplice:
        out.append(children);
        return;
      case Treatment::kParameters:
        add_parameters(children, out);
        return;
      case Treatment::kImports:
        add_imports(node, token, children, out);
        return;
      case Treatment::kDottedName:
        out.push_back(make_dotted_name(children));
        return;
      case Treatment::kPattern:
        out.push_back(make_pattern(node, token, children));
        return;
      default:
        out.push_back(make_branch(node, token, children));
    }
  }

  Node* make_branch(const Current& node, std::string_view text, NodeList& children) {
    const auto [kind, treatment] = node.rule;
    if (treatment == Treatment::kCall && node.end <= children.front()->end) {
      builder_.fill_field(node.end, llvm::ArrayRef(children).drop_front());
      return children.front();
    }
    if (treatment == Treatment::kAttribute) text = children.pop_back_val()->text;
    if (treatment == Treatment::kNamed) {
      text = children.front()->text;
      children.erase(children.begin());
    }
    // The grammar reads the `(a)` in `(a) = b` as a tuple.
    if (kind == kTuple && children.size() == 1 && target_.line.kind != LineKind::kCase &&
        source(node).substr(std::min<size_t>(children[0]->end, node.end) - node.begin).find(',') ==
            std::string_view::npos) {
      return children.front();
    }
    Node* branch = builder_.make(kind, node.begin, node.end, children);
    branch->text = text;
    return branch;
  }

  Node* make_dotted_name(const NodeList& names) {
    Node* chain = names.front();
    for (const Node* name : llvm::ArrayRef(names).drop_front()) {
      chain = builder_.make(kAttribute, chain->begin, name->end, {chain});
      chain->text = name->text;
    }
    is_too_deep_ = is_too_deep_ || names.size() > kMaxExpressionDepth;
    return chain;
  }

  // A bare name in a pattern binds, unless it names a class.
  static void mark_captures(const Node& pattern) {
    if (pattern.is(kName) && !pattern.is_child(kCall, 0))
      const_cast<Node&>(pattern).kind = kCapture;
    if (pattern.is(kAttribute)) return;
    for (const Node* child : pattern.children) mark_captures(*child);
  }

  Node* make_pattern(const Current& node, std::string_view token, const NodeList& children) {
    // An alternative that is `_` or a negative number leaves no trace among the children.
    const bool is_plain = token.empty() && children.size() == 1 &&
                          !(children[0]->is(kEither) && hides_alternative(*children[0]));
    Node* pattern =
        is_plain ? children.front()
                 : builder_.make(token == "_" ? kCapture : kOther, node.begin, node.end, children);
    if (token == "_") pattern->text = token;
    mark_captures(*pattern);
    return pattern;
  }

  [[nodiscard]] bool hides_alternative(const Node& either) const {
    size_t at = either.begin;
    for (const Node* child : either.children) {
      if (target_.text.substr(at, child->begin - at).find('-') != std::string_view::npos)
        return true;
      at = child->end;
    }
    return target_.text.substr(at, either.end - std::min<size_t>(at, either.end)).ends_with('_');
  }

  void add_parameters(const NodeList& items, NodeList& out) {
    Style style = Style::kPlain;
    const size_t first = out.size();
    for (const Node* item : items) {
      if (item->is(kOperator)) {
        if (item->text == "*") style = Style::kKeywordOnly;
        for (size_t index = first; item->text == "/" && index < out.size(); ++index) {
          out[index]->style = Style::kPositionalOnly;
        }
        continue;
      }
      NodeList rest;
      const Node* name = item;
      if (item->is(kOther) && !item->children.empty()) {
        name = item->children.front();
        for (const Node* child : item->children.drop_front())
          rest.push_back(const_cast<Node*>(child));
      }
      Node* parameter = builder_.make(kParameter, item->begin, item->end, rest);
      parameter->style = name->is(kStarred)         ? Style::kRest
                         : name->is(kDoubleStarred) ? Style::kRestKeywords
                                                    : style;
      parameter->text = name->children.empty() ? name->text : (*name)[0].text;
      if (name->is(kStarred)) style = Style::kKeywordOnly;
      out.push_back(parameter);
    }
  }

  // "..a.b", whatever spaces stand in it.
  static std::string spell_module(const Node& node) {
    if (node.is(kOperator)) return std::string(std::ranges::count(node.text, '.'), '.');
    std::string spelling;
    for (const Node* child : node.children) spelling += spell_module(*child);
    return spelling + (node.is(kAttribute) ? "." : "") + std::string(node.text);
  }

  void add_imports(const Current& node, std::string_view keyword, const NodeList& items,
                   NodeList& out) {
    const bool is_from = keyword == "from";
    for (const Node* item : llvm::ArrayRef(items).drop_front(is_from ? 1 : 0)) {
      const Node& imported = item->is(kAs) ? (*item)[0] : *item;
      NodeList names = {
          builder_.make_text(spell_module(is_from ? *items[0] : imported), node.begin)};
      if (is_from) names.push_back(builder_.make_text(imported.text, node.begin));
      Node* import = builder_.make(kImport, item->begin, item->end, names);
      import->text =
          item->is(kAs) ? item->last().text : names.back()->text.substr(0, names.back()->text.find('.'));
      if (item->is(kAs)) import->style = Style::kAliased;
      out.push_back(import);
    }
  }

  Grammar& grammar_;
  const ParseTarget& target_;
  NodeBuilder builder_;
  size_t added_;
  bool is_too_deep_ = false;
};

}  // namespace

const Node& parse_line(const ParseTarget& target, FlatLine flat) {
  const auto refuse = [&](std::string_view reason) -> const Node& {
    Node* node = NodeBuilder(target, flat).make(kUnparsed, target.line.begin, target.line.end);
    node->text = reason;
    return *node;
  };
  if (flat.is_too_long) return refuse("the statement is longer than the limit of 1 MiB of code");
  const size_t added = complete_statement(flat.code, target.line.kind);

  thread_local Grammar grammar;
  const std::unique_ptr<TSTree, decltype(&ts_tree_delete)> tree(
      ts_parser_parse_string(grammar.parser.get(), nullptr, flat.code.data(), flat.code.size()),
      ts_tree_delete);
  const TSNode root = ts_tree_root_node(tree.get());
  if (ts_node_has_error(root)) return refuse("the statement is not valid Python 3.9 to 3.14");
  ts_tree_cursor_reset(&grammar.cursor, root);
  const Node* statement = Converter(grammar, target, flat, added).convert_root();
  return statement != nullptr
             ? *statement
             : refuse("the statement nests deeper than the limit of 4,000 expressions");
}

}  // namespace assertcat::python
