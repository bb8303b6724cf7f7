// A parsed piece of a file, and handles to its nodes.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "source/parser.h"

namespace assertcat {

class Node;

// The file's text must outlive it. Nodes point at it, so it stays where it is made.
class SyntaxTree {
 public:
  // Parses the bytes of `file` from `begin` to `end`. Every offset is one in the whole file.
  SyntaxTree(Parser& parser, std::string_view file, size_t begin, size_t end);
  SyntaxTree(const SyntaxTree&) = delete;
  SyntaxTree& operator=(const SyntaxTree&) = delete;

  [[nodiscard]] std::optional<size_t> error_offset() const { return error_offset_; }
  // Null if there is an error.
  [[nodiscard]] Node root() const;

 private:
  friend class Node;

  const TSLanguage* grammar_;
  std::string_view file_;
  std::vector<SyntaxNode> nodes_;
  std::vector<uint32_t> parents_;
  std::optional<size_t> error_offset_;
};

// A null node has no kind, text or relatives, so steps can be chained without checks between.
class Node {
 public:
  Node() = default;

  explicit operator bool() const { return tree_ != nullptr; }
  auto operator<=>(const Node&) const = default;

  // A rule's name, or a token's spelling. Static text.
  [[nodiscard]] std::string_view kind() const;
  [[nodiscard]] bool is(std::string_view name) const { return kind() == name; }
  // What it is to its parent; "" if the grammar gives that no name.
  [[nodiscard]] std::string_view field_name() const;
  [[nodiscard]] std::string_view text() const;
  [[nodiscard]] size_t begin() const { return *this ? data().begin : 0; }
  [[nodiscard]] size_t end() const { return *this ? data().end : 0; }

  [[nodiscard]] Node parent() const;
  // The first child that is this field, or every one that is and is no punctuation.
  [[nodiscard]] Node field(std::string_view name) const;
  [[nodiscard]] std::vector<Node> fields(std::string_view name) const;
  // Without keywords, punctuation and comments.
  [[nodiscard]] std::vector<Node> children() const;
  // With keywords and punctuation, without comments.
  [[nodiscard]] std::vector<Node> children_and_tokens() const;
  // Every node below it, tokens and comments too, in the order of the text.
  [[nodiscard]] std::vector<Node> descendants() const;

 private:
  friend class SyntaxTree;

  Node(const SyntaxTree* tree, uint32_t index) : tree_(tree), index_(index) {}
  [[nodiscard]] const SyntaxNode& data() const { return tree_->nodes_[index_]; }
  [[nodiscard]] bool is_rule() const;

  const SyntaxTree* tree_ = nullptr;
  uint32_t index_ = 0;
};

}  // namespace assertcat
