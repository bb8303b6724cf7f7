#include "source/syntax_tree.h"

#include <tree_sitter/api.h>

namespace assertcat {

SyntaxTree::SyntaxTree(Parser& parser, std::string_view file, size_t begin, size_t end)
    : grammar_(parser.grammar()), file_(file) {
  Parse parse = parser.parse(file.substr(begin, end - begin));
  if (parse.nodes.empty()) error_offset_ = begin + parse.error_offset;
  nodes_ = std::move(parse.nodes);
  parents_.resize(nodes_.size());
  for (uint32_t index = 0; index < nodes_.size(); ++index) {
    nodes_[index].begin += begin;
    nodes_[index].end += begin;
    for (uint32_t child = index + 1; child < nodes_[index].after; child = nodes_[child].after) {
      parents_[child] = index;
    }
  }
}

Node SyntaxTree::root() const { return nodes_.empty() ? Node() : Node(this, 0); }

std::string_view Node::kind() const {
  return *this ? ts_language_symbol_name(tree_->grammar_, data().symbol) : "";
}

bool Node::is_rule() const {
  return ts_language_symbol_type(tree_->grammar_, data().symbol) == TSSymbolTypeRegular;
}

std::string_view Node::field_name() const {
  if (!*this || data().field == 0) return {};
  return ts_language_field_name_for_id(tree_->grammar_, data().field);
}

std::string_view Node::text() const {
  return *this ? tree_->file_.substr(begin(), end() - begin()) : "";
}

Node Node::parent() const { return index_ == 0 ? Node() : Node(tree_, tree_->parents_[index_]); }

Node Node::field(std::string_view name) const {
  if (!*this) return {};
  for (Node child(tree_, index_ + 1); child.index_ < data().after;
       child.index_ = child.data().after) {
    if (child.field_name() == name) return child;
  }
  return {};
}

std::vector<Node> Node::fields(std::string_view name) const {
  std::vector<Node> nodes = children();
  std::erase_if(nodes, [&](Node child) { return child.field_name() != name; });
  return nodes;
}

std::vector<Node> Node::children() const {
  std::vector<Node> nodes = children_and_tokens();
  std::erase_if(nodes, [](Node child) { return !child.is_rule(); });
  return nodes;
}

std::vector<Node> Node::children_and_tokens() const {
  std::vector<Node> nodes;
  if (!*this) return nodes;
  for (Node child(tree_, index_ + 1); child.index_ < data().after;
       child.index_ = child.data().after) {
    if (!child.kind().ends_with("comment")) nodes.push_back(child);
  }
  return nodes;
}

std::vector<Node> Node::descendants() const {
  std::vector<Node> nodes;
  if (!*this) return nodes;
  for (uint32_t index = index_ + 1; index < data().after; ++index) nodes.push_back({tree_, index});
  return nodes;
}

}  // namespace assertcat
