#include "languages/go/text/grammar_gaps.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

#include "languages/go/text/literals.h"

namespace assertcat::go {
namespace {

using llvm::StringRef;

constexpr size_t kNone = std::string_view::npos;

// The grammar takes only a type after `new` and `make`, but Go 1.26 takes a value, and either name
// may be the user's. Under another name both values and most types parse.
void rename_builtin(std::string_view name, std::string_view text, size_t begin,
                    std::vector<Patch>& patches) {
  for (size_t at = begin; (at = find_word(text, name, at)) != kNone; ++at) {
    StringRef operand = text.substr(at + name.size());
    if (!operand.consume_front("(")) continue;
    operand = operand.ltrim("*( \t\n");
    const bool may_be_type = operand.starts_with("[") || operand.starts_with("<-chan") ||
                             llvm::is_contained({"map", "chan", "func", "struct", "interface"},
                                                operand.take_while(is_name_byte));
    if (!may_be_type) patches.push_back({at, 'N'});
  }
}

// `const (a = 1)` needs a semicolon before its bracket, which moves into the space after it.
void end_groups(std::string_view keyword, std::string_view text, size_t begin,
                std::vector<Patch>& patches) {
  for (size_t at = begin; at < text.size() && (at = find_word(text, keyword, at)) != kNone; ++at) {
    if (!StringRef(text).substr(at + keyword.size()).ltrim(' ').starts_with("(")) continue;
    // The splitter stops at the first bracket that has no partner.
    const size_t closer =
        split_top_level(text, kLexicalRules, text.find('(', at) + 1).error_offset.value_or(kNone);
    if (closer == kNone) return;
    at = closer;
    const StringRef before = StringRef(text).take_front(closer).rtrim(" \t");
    const StringRef after = StringRef(text).substr(closer + 1, 2);
    if (before.ends_with("\n") || before.ends_with(";") || before.ends_with("(")) continue;
    if (after.size() < 2 || !after.ltrim(" \t\n;").empty()) continue;
    patches.insert(patches.end(), {{closer, ';'}, {closer + 1, ')'}, {closer + 2, '\n'}});
  }
}

}  // namespace

std::vector<Patch> patches_for_grammar(std::string_view text, size_t begin) {
  std::vector<Patch> patches;
  rename_builtin("new", text, begin, patches);
  rename_builtin("make", text, begin, patches);
  end_groups("const", text, begin, patches);
  end_groups("var", text, begin, patches);
  return patches;
}

}  // namespace assertcat::go
