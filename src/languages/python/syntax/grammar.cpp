#include "languages/python/syntax/grammar.h"

#include <algorithm>

#include <llvm/ADT/SmallString.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringSwitch.h>

#include "languages/python/syntax/words.h"
#include "source/parser.h"

extern "C" const TSLanguage* tree_sitter_python();

namespace assertcat::python {
namespace {

constexpr size_t kLongestRememberedShape = 200;
constexpr size_t kMostRememberedShapes = 2048;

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
      .Case("slice", Rule{kSlice})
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

bool is_keyword(std::string_view word) {
  return llvm::StringSwitch<bool>(word)
      .Cases("False", "None", "True", "_", "and", "as", "assert", "async", "await", "break", true)
      .Cases("case", "class", "continue", "def", "del", "elif", "else", "except", "finally", true)
      .Cases("for", "from", "global", "if", "import", "in", "is", "lambda", "match", "not", true)
      .Cases("nonlocal", "or", "pass", "raise", "return", "try", "while", "with", "yield", true)
      .Default(false);
}

// The code with each name as `a`, each run of digits as `0` and each run of spaces as one. It
// parses alike and faster, and many statements share it.
struct Shape {
  explicit Shape(std::string_view code) {
    for (size_t at = 0; at < code.size();) {
      const size_t begin = at++;
      if (code[begin] == ' ') at = std::min(code.find_first_not_of(' ', at), code.size());
      while (is_word_byte(code[begin]) && at < code.size() && is_word_byte(code[at])) ++at;
      const std::string_view run = code.substr(begin, at - begin);
      const bool is_number = llvm::isDigit(run[0]);
      const bool may_end_number = text.ends_with("0.");  // as in 3.e14
      const bool is_kept = is_number ? !llvm::all_of(run, llvm::isDigit)
                                     : may_end_number || is_keyword(run) || !is_ascii(run);
      if (is_kept) {
        text += run;
        for (size_t each = begin; each < at; ++each) offsets.push_back(each);
      } else {
        text += is_number ? '0' : is_word_byte(run[0]) ? 'a' : run[0];
        offsets.push_back(begin);
      }
    }
    offsets.push_back(code.size());
  }

  llvm::SmallString<128> text;
  llvm::SmallVector<uint32_t, 128> offsets;  // in the code, of each byte of the text and of its end
};

class Grammar {
 public:
  Grammar() {
    for (size_t symbol = 0; symbol < parser_.symbol_count(); ++symbol) {
      rules_.push_back(parser_.is_rule(symbol) ? rule_for(parser_.name_of(symbol))
                                               : Rule{NodeKind::kOperator, Treatment::kToken});
    }
  }

  std::vector<GrammarNode> parse(std::string_view code) {
    std::vector<GrammarNode> nodes;
    for (const SyntaxNode& node : parser_.parse(code).nodes) {
      nodes.push_back(
          {rules_[node.symbol], parser_.name_of(node.symbol), node.begin, node.end, node.after});
    }
    return nodes;
  }

  std::vector<GrammarNode> parse_by_shape(std::string_view code) {
    const Shape shape(code);
    std::vector<GrammarNode> nodes;
    if (const auto known = shapes_.find(shape.text); known != shapes_.end()) {
      nodes = known->second;
    } else {
      nodes = parse(shape.text.str());
      if (shapes_.size() == kMostRememberedShapes) shapes_.clear();
      if (shape.text.size() <= kLongestRememberedShape) shapes_[shape.text] = nodes;
    }
    for (GrammarNode& node : nodes) {
      node.begin = shape.offsets[node.begin];
      node.end = shape.offsets[node.end];
    }
    return nodes;
  }

 private:
  Parser parser_{tree_sitter_python()};
  std::vector<Rule> rules_;
  llvm::StringMap<std::vector<GrammarNode>> shapes_;
};

}  // namespace

std::vector<GrammarNode> run_grammar(std::string_view code, Shortcuts shortcuts) {
  thread_local Grammar grammar;
  return shortcuts == Shortcuts::kOn ? grammar.parse_by_shape(code) : grammar.parse(code);
}

}  // namespace assertcat::python
