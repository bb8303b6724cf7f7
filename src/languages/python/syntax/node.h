// The syntax tree of one line. Nodes live as long as their module.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/SmallVector.h>

namespace assertcat::python {

class Module;

// The comments give a kind's text, then its children.
enum class NodeKind : uint8_t {
  kOther,      // whatever we never evaluate; its children are kept
  kStatement,  // the root: a line's expressions or its statement
  kUnparsed,   // why; the root of a line that the grammar refused
  kName,       // name
  kAttribute,  // name: object
  kSubscript,  // object, index...
  kSlice,
  kCall,     // callee, argument...
  kKeyword,  // name: value
  kStarred,  // value
  kDoubleStarred,
  kString,  // piece...
  kText,    // value
  kField,   // conversion: expression, format spec (a kString)
  kNumber,  // digits
  kTrue,
  kFalse,
  kNone,
  kTuple,
  kList,
  kSet,
  kDict,         // kPair or kDoubleStarred...
  kPair,         // key, value
  kBinary,       // operator: operand...
  kBoolean,      // "and" or "or": operand...
  kUnary,        // operator, or "not": operand
  kComparison,   // operand, kOperator, operand...
  kOperator,     // operator
  kConditional,  // value, test, other value
  kAwait,
  kYield,
  kLambda,         // kParameter..., body
  kComprehension,  // "[", "{" or "(": element, kForClause or kIfClause...
  kForClause,      // target, iterable
  kIfClause,       // test
  kWalrus,         // target, value
  kAssign,         // target, kAnnotation if any, value if any (a kAssign, in `a = b = c`)
  kAugmented,      // target, value
  kAnnotation,
  kDelete,
  kGlobal,
  kNonlocal,
  kReturn,
  kAssert,
  kImport,     // the name that it binds, or "*": kText for the module, kText for the member if any
  kFor,        // target, iterable
  kAs,         // value, target
  kDef,        // name: kParameter..., kAnnotation if any
  kClass,      // name: base...
  kParameter,  // name: kAnnotation if any, default if any
  kCase,       // pattern, kIfClause if any
  kCapture,    // name; "_" binds nothing
  kEither,     // pattern...
};

enum class Style : uint8_t {
  kPlain,
  // Of a kParameter:
  kPositionalOnly,
  kKeywordOnly,
  kRest,
  kRestKeywords,
  // Of a kString:
  kFormatted,
  // Of a kImport:
  kAliased,
};

struct Node {
  NodeKind kind = NodeKind::kOther;
  Style style = Style::kPlain;
  int line = 0;  // an index into the module's lines
  uint32_t begin = 0;
  uint32_t end = 0;
  std::string_view text;
  llvm::ArrayRef<const Node*> children;
  const Node* parent = nullptr;
  Module* module = nullptr;

  [[nodiscard]] const Node& operator[](size_t index) const { return *children[index]; }
  [[nodiscard]] const Node& last() const { return *children.back(); }
  [[nodiscard]] bool is(NodeKind wanted) const { return kind == wanted; }
  // True if this is child number `index` of a node of that kind.
  [[nodiscard]] bool is_child(NodeKind wanted, size_t index) const {
    return parent != nullptr && parent->is(wanted) && index < parent->children.size() &&
           parent->children[index] == this;
  }
  [[nodiscard]] const Node* find_child(NodeKind wanted) const {
    for (const Node* child : children) {
      if (child->is(wanted)) return child;
    }
    return nullptr;
  }
  // The value of a kAssign or the default of a kParameter, if it has one.
  [[nodiscard]] const Node* assigned() const {
    const size_t targets = is(NodeKind::kAssign) ? 1 : 0;
    return children.size() > targets && !last().is(NodeKind::kAnnotation) ? &last() : nullptr;
  }
  // The value of a string that has no replacement field.
  [[nodiscard]] std::optional<std::string> literal() const {
    if (!is(NodeKind::kString) || find_child(NodeKind::kField) != nullptr) return std::nullopt;
    std::string value;
    for (const Node* piece : children) value += piece->text;
    return value;
  }
  [[nodiscard]] bool is_callee() const { return is_child(NodeKind::kCall, 0); }
  // True if `matches` holds for this node or one below it.
  template <class Predicate>
  [[nodiscard]] bool any(const Predicate& matches) const {
    if (matches(*this)) return true;
    for (const Node* child : children) {
      if (child->any(matches)) return true;
    }
    return false;
  }
};

using Nodes = llvm::SmallVector<const Node*, 2>;

}  // namespace assertcat::python
