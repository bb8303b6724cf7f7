// What becomes of each of the grammar's rules in our own tree.
#pragma once

#include <cstdint>
#include <string_view>

#include "python/syntax/node.h"

namespace assertcat::python {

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

[[nodiscard]] Rule rule_for(std::string_view name);

}  // namespace assertcat::python
