#include "languages/python/syntax/node_builder.h"

#include <algorithm>

#include <llvm/ADT/StringRef.h>

namespace assertcat::python {

Node* NodeBuilder::make(NodeKind kind, size_t begin, size_t end, llvm::ArrayRef<Node*> children) {
  Node* node = new (target_.memory) Node{.kind = kind,
                                         .line = target_.index,
                                         .begin = static_cast<uint32_t>(begin),
                                         .end = static_cast<uint32_t>(end),
                                         .module = target_.module};
  if (children.empty()) return node;
  adopt(*node, children);
  // The grammar saw only the first byte of a string at its end.
  node->end = std::max(node->end, children.back()->end);
  return node;
}

Node* NodeBuilder::make_text(std::string_view value, size_t offset) {
  Node* node = make(NodeKind::kText, offset, offset);
  node->text = llvm::StringRef(value).copy(target_.memory);
  return node;
}

void NodeBuilder::adopt(Node& parent, llvm::ArrayRef<Node*> children) {
  for (Node* child : children) child->parent = &parent;
  parent.children = llvm::ArrayRef<const Node*>(children).copy(target_.memory);
}

Node* NodeBuilder::string_at(size_t offset) {
  const auto run = std::ranges::partition_point(
      flat_.strings, [&](const auto& parts) { return parts.front().literal.begin + 1 < offset; });
  if (run == flat_.strings.end() || run->front().literal.begin > offset) return nullptr;

  NodeList pieces;
  bool is_text = true;
  bool has_fields = false;
  for (const auto& [literal, parts] : *run) {
    is_text = add_pieces(literal, parts, pieces) && literal.is_text && is_text;
    has_fields = has_fields || literal.has_fields;
  }
  Node* string = make(is_text ? NodeKind::kString : NodeKind::kOther, run->front().literal.begin,
                      run->back().literal.end, pieces);
  if (has_fields) string->style = Style::kFormatted;
  return string;
}

bool NodeBuilder::add_pieces(const StringLiteral& literal, const std::vector<StringPiece>& pieces,
                             NodeList& nodes) {
  bool is_valid = true;
  for (const StringPiece& piece : pieces) {
    const auto source = [&](size_t end) {
      return target_.text.substr(piece.begin, end - piece.begin);
    };
    if (!piece.is_field && source(piece.end).find('\\') == std::string_view::npos) {
      nodes.push_back(make(NodeKind::kText, piece.begin, piece.begin));
      nodes.back()->text = source(piece.end);
      continue;
    }
    if (!piece.is_field) {
      const std::optional<std::string> value = unescape(source(piece.end), literal);
      is_valid = is_valid && value;
      nodes.push_back(make_text(value.value_or(""), piece.begin));
      continue;
    }
    if (piece.echo_end != 0) {
      // Python repeats the field without its comments.
      is_valid = is_valid && source(piece.echo_end).find('#') == std::string_view::npos;
      nodes.push_back(make_text(source(piece.echo_end), piece.begin));
    }
    NodeList spec_pieces;
    is_valid = add_pieces(literal, piece.format_spec, spec_pieces) && is_valid;
    Node* spec = make(NodeKind::kString, piece.end, piece.end, spec_pieces);
    Node* field = make(NodeKind::kField, piece.begin, piece.end);
    const bool implies_repr = piece.echo_end != 0 && piece.format_spec.empty();
    const char conversion = piece.conversion == 0 && implies_repr ? 'r' : piece.conversion;
    if (conversion != 0) field->text = llvm::StringRef(&conversion, 1).copy(target_.memory);
    adopt(*field, {make(NodeKind::kOther, piece.begin, piece.end), spec});
    fields_[piece.end + 1] = {field, spec};
    nodes.push_back(field);
  }
  return is_valid;
}

void NodeBuilder::fill_field(size_t end, llvm::ArrayRef<Node*> expressions) {
  const auto [field, spec] = fields_.lookup(end);
  if (field == nullptr) return;
  Node* expression = expressions.size() == 1
                         ? expressions.front()
                         : make(NodeKind::kOther, field->begin, field->end, expressions);
  adopt(*field, {expression, spec});
}

}  // namespace assertcat::python
