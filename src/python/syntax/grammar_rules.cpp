#include "python/syntax/grammar_rules.h"

#include <llvm/ADT/StringSwitch.h>

namespace assertcat::python {

Rule rule_for(std::string_view name) {
  using enum NodeKind;
  return llvm::StringSwitch<Rule>(name)
      .Case("module", Rule{kStatement})
      .Cases("expression_statement", "parenthesized_expression", "argument_list", "block",
             "with_statement", "with_clause", "with_item", "as_pattern_target", "match_statement",
             Rule{kOther, Treatment::kSplice})
      .Case("pass_statement", Rule{kOther, Treatment::kSkip})
      .Case("identifier", Rule{kName, Treatment::kLeaf})
      .Cases("integer", "float", Rule{kNumber, Treatment::kLeaf})
      .Case("true", Rule{kTrue, Treatment::kLeaf})
      .Case("false", Rule{kFalse, Treatment::kLeaf})
      .Case("none", Rule{kNone, Treatment::kLeaf})
      .Cases("keyword_separator", "positional_separator", "import_prefix", "wildcard_import",
             Rule{kOperator, Treatment::kLeaf})
      .Case("attribute", Rule{kAttribute, Treatment::kAttribute})
      .Case("subscript", Rule{kSubscript})
      .Case("call", Rule{kCall, Treatment::kCall})
      .Cases("keyword_argument", "keyword_pattern", Rule{kKeyword, Treatment::kNamed})
      .Case("function_definition", Rule{kDef, Treatment::kNamed})
      .Case("class_definition", Rule{kClass, Treatment::kNamed})
      .Cases("list_splat", "list_splat_pattern", Rule{kStarred})
      .Cases("dictionary_splat", "dictionary_splat_pattern", Rule{kDoubleStarred})
      .Cases("tuple", "expression_list", "pattern_list", "tuple_pattern", Rule{kTuple})
      .Cases("list", "list_pattern", Rule{kList})
      .Case("set", Rule{kSet})
      .Case("dictionary", Rule{kDict})
      .Case("pair", Rule{kPair})
      .Case("binary_operator", Rule{kBinary, Treatment::kChain})
      .Case("boolean_operator", Rule{kBoolean, Treatment::kChain})
      .Cases("unary_operator", "not_operator", Rule{kUnary})
      .Case("comparison_operator", Rule{kComparison})
      .Case("conditional_expression", Rule{kConditional})
      .Case("await", Rule{kAwait})
      .Case("yield", Rule{kYield})
      .Case("lambda", Rule{kLambda})
      .Cases("list_comprehension", "set_comprehension", "dictionary_comprehension",
             "generator_expression", Rule{kComprehension, Treatment::kComprehension})
      .Case("for_in_clause", Rule{kForClause})
      .Case("if_clause", Rule{kIfClause})
      .Case("named_expression", Rule{kWalrus})
      .Case("assignment", Rule{kAssign})
      .Case("augmented_assignment", Rule{kAugmented})
      .Case("type", Rule{kAnnotation})
      .Case("delete_statement", Rule{kDelete})
      .Case("global_statement", Rule{kGlobal})
      .Case("nonlocal_statement", Rule{kNonlocal})
      .Case("return_statement", Rule{kReturn})
      .Case("assert_statement", Rule{kAssert})
      .Cases("import_statement", "import_from_statement", Rule{kImport, Treatment::kImports})
      .Cases("aliased_import", "as_pattern", Rule{kAs})
      .Case("dotted_name", Rule{kAttribute, Treatment::kDottedName})
      .Case("for_statement", Rule{kFor})
      .Cases("parameters", "lambda_parameters", Rule{kParameter, Treatment::kParameters})
      .Case("case_clause", Rule{kCase})
      .Case("case_pattern", Rule{kOther, Treatment::kPattern})
      .Case("union_pattern", Rule{kEither})
      .Case("class_pattern", Rule{kCall})
      .Default(Rule{});
}

}  // namespace assertcat::python
