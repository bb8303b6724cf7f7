// Makes nodes in a module's memory, among them those that the grammar does not give: strings.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallVector.h>

#include "languages/python/syntax/parser.h"

namespace assertcat::python {

using NodeList = llvm::SmallVector<Node*, 6>;

class NodeBuilder {
 public:
  NodeBuilder(const ParseTarget& target, const FlatLine& flat) : target_(target), flat_(flat) {}

  Node* make(NodeKind kind, size_t begin, size_t end, llvm::ArrayRef<Node*> children = {});
  Node* make_text(std::string_view value, size_t offset);
  void adopt(Node& parent, llvm::ArrayRef<Node*> children);

  // The string that the name at `offset` stands for, or null for a real name. Its fields are empty.
  Node* string_at(size_t offset);
  // Gives the field of `string` whose call ends at `end` its expression.
  void fill_field(size_t end, llvm::ArrayRef<Node*> expressions);

 private:
  // False if an escape is invalid.
  bool add_pieces(const StringLiteral& literal, const std::vector<StringPiece>& pieces,
                  NodeList& nodes);

  const ParseTarget& target_;
  const FlatLine& flat_;
  llvm::SmallDenseMap<size_t, std::pair<Node*, Node*>> fields_;  // with their format specs
};

}  // namespace assertcat::python
