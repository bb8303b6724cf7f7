#include "languages/python/syntax/parser.h"

#include "languages/python/bounds.h"
#include "languages/python/syntax/grammar.h"
#include "languages/python/syntax/node_builder.h"
#include "languages/python/syntax/words.h"

namespace assertcat::python {
namespace {

using enum NodeKind;

// Copies the grammar's tree into ours.
class Converter {
 public:
  Converter(const GrammarNodes& nodes, const ParseTarget& target, const FlatLine& flat)
      : nodes_(nodes), target_(target), builder_(target, flat) {}

  // Null if the tree is too deep.
  Node* convert_root() {
    NodeList roots;
    convert(0, roots, 0);
    return is_too_deep_ ? nullptr : roots.front();
  }

 private:
  [[nodiscard]] std::string_view source(const GrammarNode& node) const {
    return target_.text.substr(node.begin, node.end - node.begin);
  }

  [[nodiscard]] bool is_token(size_t index) const {
    return nodes_[index].rule.treatment == Treatment::kToken;
  }

  void convert(size_t index, NodeList& out, int depth) {
    const GrammarNode& node = nodes_[index];
    const auto [kind, treatment] = node.rule;
    if (treatment == Treatment::kToken || treatment == Treatment::kSkip) return;
    if (depth > kMaxExpressionDepth) is_too_deep_ = true;
    if (is_too_deep_) return;
    if (treatment == Treatment::kLeaf) {
      out.push_back(make_leaf(node));
      return;
    }
    if (treatment == Treatment::kChain) {
      convert_chain(index, out, depth);
      return;
    }

    NodeList children;
    for (size_t child = index + 1; child < node.after; child = nodes_[child].after) {
      if (kind == kComparison && is_token(child)) {
        children.push_back(builder_.make(kOperator, node.begin, node.begin));
        children.back()->text = nodes_[child].type;
      }
      convert(child, children, depth + 1);
    }
    const bool needs_token = kind == kUnary || treatment == Treatment::kComprehension ||
                             treatment == Treatment::kImports || treatment == Treatment::kPattern;
    const bool has_token = needs_token && index + 1 < node.after && is_token(index + 1);
    if (!is_too_deep_) assemble(node, has_token ? nodes_[index + 1].type : "", children, out);
  }

  Node* make_leaf(const GrammarNode& node) {
    Node* string = node.rule.kind == kName ? builder_.string_at(node.begin) : nullptr;
    if (string != nullptr) return string;
    Node* leaf = builder_.make(node.rule.kind, node.begin, node.end);
    leaf->text = source(node);
    return leaf;
  }

  // Goes down the left side without recursion, as thousands of `+` are ordinary.
  void convert_chain(size_t top, NodeList& out, int depth) {
    size_t link = top;
    while (nodes_[link].rule.treatment == Treatment::kChain) ++link;
    NodeList operands;
    convert(link, operands, depth + 1);
    std::string_view symbol;
    for (; link > top && !is_too_deep_; --link) {
      const size_t token = nodes_[link].after;
      if (!symbol.empty() && nodes_[token].type != symbol) {
        NodeList left;
        assemble(nodes_[link], symbol, operands, left);
        operands = std::move(left);
        ++depth;
      }
      symbol = nodes_[token].type;
      convert(nodes_[token].after, operands, depth + 1);
    }
    if (!is_too_deep_) assemble(nodes_[top], symbol, operands, out);
  }

  void assemble(const GrammarNode& node, std::string_view token, NodeList& children,
                NodeList& out) {
    const auto [kind, treatment] = node.rule;
    const bool starts_with_operand =
        kind == kCall || kind == kAttribute || kind == kSubscript || kind == kBinary;
    if (starts_with_operand && children.front()->is(kStarred) &&
        !children.front()->children.empty()) {
      // The grammar reads `*f()` as a call of `*f`.
      children.front() = const_cast<Node*>(children.front()->children.front());
      NodeList inner;
      assemble({node.rule, node.type, children.front()->begin, node.end}, token, children, inner);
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

  Node* make_branch(const GrammarNode& node, std::string_view text, NodeList& children) {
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

  Node* make_pattern(const GrammarNode& node, std::string_view token, const NodeList& children) {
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

  void add_imports(const GrammarNode& node, std::string_view keyword, const NodeList& items,
                   NodeList& out) {
    const bool is_from = keyword == "from";
    for (const Node* item : llvm::ArrayRef(items).drop_front(is_from ? 1 : 0)) {
      const Node& imported = item->is(kAs) ? (*item)[0] : *item;
      NodeList names = {
          builder_.make_text(spell_module(is_from ? *items[0] : imported), node.begin)};
      if (is_from) names.push_back(builder_.make_text(imported.text, node.begin));
      Node* import = builder_.make(kImport, item->begin, item->end, names);
      import->text = item->is(kAs) ? item->last().text
                                   : names.back()->text.substr(0, names.back()->text.find('.'));
      if (item->is(kAs)) import->style = Style::kAliased;
      out.push_back(import);
    }
  }

  const GrammarNodes& nodes_;
  const ParseTarget& target_;
  NodeBuilder builder_;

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

  GrammarNodes nodes = run_grammar(flat.code, target.shortcuts);
  if (nodes.empty() || find_invisible(flat.code) != std::string::npos)
    return refuse("the statement is not valid Python 3.9 to 3.14");
  for (GrammarNode& node : nodes) {
    for (uint32_t* offset : {&node.begin, &node.end}) {
      *offset = std::min<size_t>(target.line.begin + std::max<size_t>(*offset, added) - added,
                                 target.line.end);
    }
  }
  const Node* statement = Converter(nodes, target, flat).convert_root();
  return statement != nullptr
             ? *statement
             : refuse("the statement nests deeper than the limit of 4,000 expressions");
}

}  // namespace assertcat::python
