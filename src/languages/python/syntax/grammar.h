// Runs the grammar on one statement.
#pragma once

#include <cstdint>
#include <string_view>

#include "languages/python/syntax/node.h"
#include "model/catalog.h"

namespace assertcat::python {

// What becomes of one of the grammar's nodes in our own tree.
enum class Treatment : uint8_t {
  kKeep,    // a node with the same children
  kSplice,  // its children stand in its place
  kSkip,
  kToken,  // not a rule: an operator or a keyword
  kLeaf,   // a node whose text is its source
  kNamed,  // its first child gives its text
  kChain,  // an operator: `a + b + c` is one node
  kAttribute,
  kCall,
  kComprehension,
  kParameters,
  kImports,
  kPattern,
  kDottedName,
};

struct Rule {
  NodeKind kind = NodeKind::kOther;
  Treatment treatment = Treatment::kKeep;
};

struct GrammarNode {
  Rule rule;
  std::string_view type;  // for a token its usual spelling, as "not in" has many
  uint32_t begin = 0;
  uint32_t end = 0;
  uint32_t after = 0;  // the index of the first node that is neither this nor below it
};

using GrammarNodes = llvm::SmallVector<GrammarNode, 64>;

// Each node is followed by those below it. Empty if the code does not parse.
[[nodiscard]] GrammarNodes run_grammar(std::string_view code, Shortcuts shortcuts);

}  // namespace assertcat::python
