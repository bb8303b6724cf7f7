// One parsed top-level declaration, with each name in it bound to the local that it stands for.
#pragma once

#include <deque>
#include <map>

#include <llvm/ADT/StringMap.h>

#include "languages/go/program/program.h"
#include "source/syntax_tree.h"

namespace assertcat::go {

class Item;

// A node, and where it is.
struct Code {
  const Item* item = nullptr;
  Node node;

  explicit operator bool() const { return static_cast<bool>(node); }
  const Node* operator->() const { return &node; }
  [[nodiscard]] Code at(Node other) const { return {item, other}; }
  [[nodiscard]] Code field(std::string_view name) const { return at(node.field(name)); }
  // The first child.
  [[nodiscard]] Code inner() const;
  [[nodiscard]] File& file() const;
};

struct Declaration {
  enum class Form { kConstant, kVariable, kParameter, kType, kFunction, kMethod };

  Form form;
  Code name;
  Code owner;        // its spec, statement or clause; of a parameter, the function
  Code type;         // as written, if it is
  Code value;        // if it has one of its own
  Code first_value;  // of all that its owner declares
  size_t index = 0;  // among the names of its owner
  size_t iota = 0;   // of a constant
  Node scope;        // null in the package's block
  size_t visible_from = 0;
  bool may_change = false;      // known only of a local
  std::vector<Node> uses;       // likewise
  std::vector<Node> selectors;  // the uses such as `name.Method`, which may change it unseen
};

class Item {
 public:
  Item(File& file, Parser& parser, std::string_view text, size_t begin, size_t end);

  [[nodiscard]] File& file() const { return file_; }
  [[nodiscard]] std::optional<size_t> error_offset() const { return tree_.error_offset(); }

  // Every name of any sort with this spelling.
  [[nodiscard]] std::span<const Node> mentions(std::string_view word) const;
  // What this name declares, or the local that it uses; otherwise null.
  [[nodiscard]] const Declaration* binding_of(Node name) const;

 private:
  using Form = Declaration::Form;

  void declare_in(Node node);
  void declare_names(Form form, Node owner, const std::vector<Node>& names, Node values, Node type);
  void declare_constants(Node group);
  void declare_parameters(Node function);
  Declaration& declare(Form form, Node name, Node owner, Node scope, size_t visible_from);
  void bind(const std::vector<Node>& names);

  File& file_;
  SyntaxTree tree_;
  std::deque<Declaration> declarations_;
  llvm::StringMap<std::vector<Node>> mentions_;
  std::map<Node, Declaration*> bindings_;
};

[[nodiscard]] bool is_function(Node node);
// The function or method that the node is in, or null.
[[nodiscard]] Node named_function_around(Node node);
// The node with any parentheses around it.
[[nodiscard]] Node with_parentheses(Node node);
// Whether this use of a variable assigns to it, or takes its address.
[[nodiscard]] bool may_write(Node use);
// Of a method's declaration, without any * and type parameters; otherwise "".
[[nodiscard]] std::string_view receiver_type_of(Node function);

}  // namespace assertcat::go
