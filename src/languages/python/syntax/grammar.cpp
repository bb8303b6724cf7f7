#include "languages/python/syntax/grammar.h"

#include <algorithm>
#include <memory>
#include <mutex>

#include <llvm/ADT/SmallString.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringSwitch.h>

#include "languages/python/syntax/words.h"
#include "source/parser.h"

extern "C" const TSLanguage* tree_sitter_python();

namespace assertcat::python {
namespace {

constexpr size_t kLongestRememberedShape = 200;
constexpr size_t kMostRememberedShapes = 16384;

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

[[gnu::flatten]] bool is_keyword(std::string_view word) {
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
    text.resize_for_overwrite(code.size());
    offsets.resize_for_overwrite(code.size() + 1);
    char* const bytes = text.data();
    uint32_t* const places = offsets.data();
    size_t size = 0;
    const auto add = [&](char byte, size_t offset) {
      bytes[size] = byte;
      places[size++] = offset;
    };
    for (size_t at = 0; at < code.size();) {
      const size_t begin = at++;
      if (!is_word_byte(code[begin])) {
        add(code[begin], begin);
        while (code[begin] == ' ' && at < code.size() && code[at] == ' ') ++at;
        continue;
      }
      char all = code[begin];
      while (at < code.size() && is_word_byte(code[at])) all |= code[at++];
      const std::string_view run = code.substr(begin, at - begin);
      const bool is_number = llvm::isDigit(run[0]);
      const bool may_end_number = std::string_view(bytes, size).ends_with("0.");  // as in 3.e14
      const bool is_kept = is_number ? !llvm::all_of(run, llvm::isDigit)
                                     : may_end_number || is_keyword(run) || !llvm::isASCII(all);
      if (!is_kept) add(is_number ? '0' : 'a', begin);
      for (size_t each = begin; is_kept && each < at; ++each) add(code[each], each);
    }
    places[size] = code.size();
    text.truncate(size);
    offsets.truncate(size + 1);
  }

  llvm::SmallString<256> text;
  llvm::SmallVector<uint32_t, 256> offsets;  // in the code, of each byte of the text and of its end
};

class Grammar {
 public:
  Grammar() {
    for (size_t symbol = 0; symbol < parser_.symbol_count(); ++symbol) {
      const std::string_view name = parser_.name_of(symbol);
      symbols_.push_back(
          {parser_.is_rule(symbol) ? rule_for(name) : Rule{NodeKind::kOperator, Treatment::kToken},
           name});
    }
  }

  GrammarNodes parse(std::string_view code) {
    return convert(parser_.parse(code).nodes, [](uint32_t offset) { return offset; });
  }

  GrammarNodes parse_by_shape(std::string_view code) {
    const Shape shape(code);
    const auto in_code = [&](uint32_t offset) { return shape.offsets[offset]; };
    if (shape.text.size() > kLongestRememberedShape)
      return convert(parser_.parse(shape.text.str()).nodes, in_code);
    if (shapes_.size() == kMostRememberedShapes) shapes_.clear();
    const auto [entry, is_new] = shapes_.try_emplace(shape.text);
    if (is_new) {
      entry->second = parser_.parse(shape.text.str()).nodes;
      entry->second.shrink_to_fit();
    }
    return convert(entry->second, in_code);
  }

 private:
  GrammarNodes convert(const std::vector<SyntaxNode>& parsed, const auto& in_code) const {
    GrammarNodes nodes;
    nodes.reserve(parsed.size());
    for (const SyntaxNode& node : parsed) {
      const auto& [rule, name] = symbols_[node.symbol];
      nodes.push_back({rule, name, in_code(node.begin), in_code(node.end), node.after});
    }
    return nodes;
  }

  Parser parser_{tree_sitter_python()};
  std::vector<std::pair<Rule, std::string_view>> symbols_;
  llvm::StringMap<std::vector<SyntaxNode>> shapes_;
};

// Threads come and go, so each borrows a grammar and leaves its shapes to the next.
class BorrowedGrammar {
 public:
  BorrowedGrammar() {
    const std::scoped_lock lock(idle().mutex);
    grammar_ =
        idle().grammars.empty() ? std::make_unique<Grammar>() : idle().grammars.pop_back_val();
  }
  ~BorrowedGrammar() {
    const std::scoped_lock lock(idle().mutex);
    idle().grammars.push_back(std::move(grammar_));
  }

  Grammar* operator->() const { return grammar_.get(); }

 private:
  struct Idle {
    std::mutex mutex;
    llvm::SmallVector<std::unique_ptr<Grammar>> grammars;
  };

  static Idle& idle() {
    [[clang::no_destroy]] static Idle shared;
    return shared;
  }

  std::unique_ptr<Grammar> grammar_;
};

}  // namespace

GrammarNodes run_grammar(std::string_view code, Shortcuts shortcuts) {
  thread_local const BorrowedGrammar grammar;
  return shortcuts == Shortcuts::kOn ? grammar->parse_by_shape(code) : grammar->parse(code);
}

}  // namespace assertcat::python
