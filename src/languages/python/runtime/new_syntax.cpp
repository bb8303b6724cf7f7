#include "languages/python/runtime/new_syntax.h"

#include "languages/python/syntax/words.h"

namespace assertcat::python {
namespace {

using llvm::StringRef;

// Visits each byte that is no bracket, with the number of brackets around it.
void for_each_at_depth(std::string_view code, llvm::function_ref<void(size_t, int)> visit) {
  int depth = 0;
  for (size_t at = 0; at < code.size(); ++at) {
    const char c = code[at];
    if (c == '(' || c == '[' || c == '{') {
      ++depth;
    } else if (c == ')' || c == ']' || c == '}') {
      --depth;
    } else {
      visit(at, depth);
    }
  }
}

bool is_word_at(std::string_view code, size_t at, std::string_view word) {
  return code[at] == word[0] && word_at(code, at) == word;
}

class Finder {
 public:
  Finder(Module& module, llvm::VersionTuple python)
      : module_(module), text_(module.source().text), python_(python) {
    evaluates_annotations_ = llvm::none_of(module.imports_with("__future__"), [](const Node* node) {
      return node->text == "annotations";
    });
  }

  std::optional<NewSyntax> find() {
    for (const Line& line : module_.lines()) {
      const FlatLine flat = flatten(text_, line);
      base_ = line.begin;
      check_statement(line, flat.code);
      if (const size_t at = flat.code.find(":="); at != StringRef::npos) {
        add(base_ + at, "the `:=` operator", 8);
      }
      for (const auto& run : flat.strings) {
        for (const StringPart& part : run) check_string(part);
      }
    }
    return newest_;
  }

 private:
  void add(size_t offset, std::string_view name, unsigned minor) {
    const llvm::VersionTuple since(3, minor);
    if (since > (newest_ ? newest_->since : python_)) newest_ = {offset, name, since};
  }

  void check_statement(const Line& line, std::string_view code) {
    const std::string_view keyword = word_at(code, 0);
    const size_t next = skip_blanks(code, keyword.size());
    if (next == code.size()) return;
    if (line.kind == LineKind::kMatch) {
      add(base_, "a `match` statement", 10);
    } else if (line.opens_scope()) {
      check_type_parameters(code, next);
      if (line.kind == LineKind::kDef) check_signature(line, code);
    } else if (line.kind == LineKind::kExcept) {
      if (code[next] == '*') add(base_, "`except*`", 11);
      for_each_at_depth(code, [&](size_t at, int depth) {
        // In Python 2 the comma stood for `as`.
        if (depth > 0 || code[at] != ',' || python_.getMajor() < 3) return;
        add(base_, "`except` with several types and no parentheses", 14);
      });
    } else if (line.kind == LineKind::kWith) {
      for_each_at_depth(code, [&](size_t at, int depth) {
        if (depth > 0 && is_word_at(code, at, "as")) add(base_, "`with` in parentheses", 9);
      });
    } else if (keyword == "type" && is_word_byte(code[next])) {
      const std::string_view name = word_at(code, next);
      const StringRef rest = code.substr(skip_blanks(code, next + name.size()));
      if (is_among("if in is and or not", name) || rest.find_first_of("=[") != 0) return;
      add(base_, "a `type` statement", 12);
      check_type_parameters(code, next);
    }
  }

  void check_type_parameters(std::string_view code, size_t name) {
    const size_t start = skip_blanks(code, name + word_at(code, name).size());
    if (start == code.size() || code[start] != '[') return;
    add(base_ + start, "a list of type parameters", 12);
    int depth = 1;
    for (size_t at = start + 1; at < code.size() && depth > 0; ++at) {
      depth += StringRef("([{").contains(code[at]) - StringRef(")]}").contains(code[at]);
      if (depth == 1 && code[at] == '=') add(base_ + at, "a type parameter's default", 13);
    }
  }

  [[nodiscard]] bool always_runs(const Line& line) const {
    if (line.parent == kNoLine) return true;
    const Line& parent = module_.lines()[line.parent];
    return parent.kind == LineKind::kClass && always_runs(parent);
  }

  void check_signature(const Line& line, std::string_view code) {
    for_each_at_depth(code, [&](size_t at, int depth) {
      if (code[at] != '/' && code[at] != '|') return;
      const StringRef before = StringRef(code).take_front(at).rtrim();
      if (code[at] == '/' && depth == 1 && before.ends_with(",")) {
        add(base_ + at, "a positional-only parameter", 8);
      }
      // It parses, but raises when the function is defined.
      if (code[at] == '|' && evaluates_annotations_ && always_runs(line) &&
          word_at(code, skip_blanks(code, at + 1)) == "None" &&
          is_among("int str bytes float bool list dict set tuple",
                   word_at(code, before.size() - 1))) {
        add(base_ + at, "`|` between types", 10);
      }
    });
  }

  void check_string(const StringPart& part) {
    const StringLiteral& literal = part.literal;
    if (!literal.has_fields || literal.end == 0) return;
    add(literal.begin, "an f-string", 6);
    if (!literal.is_text) add(literal.begin, "a template string", 14);
    const StringRef quoted = text_.substr(text_.find_first_of("\"'", literal.begin));
    const bool is_triple = quoted.starts_with("\"\"\"") || quoted.starts_with("'''");
    check_fields(part.pieces, quoted.take_front(is_triple ? 3 : 1));
  }

  void check_fields(const std::vector<StringPiece>& pieces, StringRef quote) {
    for (const StringPiece& piece : pieces) {
      if (!piece.is_field) continue;
      const StringRef field = text_.slice(piece.begin, piece.end);
      if (piece.echo_end != 0) add(piece.begin, "`=` in an f-string's field", 8);
      if (field.contains(quote)) add(piece.begin, "an f-string's own quotes in its field", 12);
      if (field.contains('\\')) add(piece.begin, "a backslash in an f-string's field", 12);
      if (quote.size() == 1 && field.contains('\n')) {
        add(piece.begin, "a line break in an f-string's field", 12);
      }
      check_fields(piece.format_spec, quote);
    }
  }

  Module& module_;
  StringRef text_;
  llvm::VersionTuple python_;
  bool evaluates_annotations_ = true;
  size_t base_ = 0;
  std::optional<NewSyntax> newest_;
};

}  // namespace

std::optional<NewSyntax> find_new_syntax(Module& module, llvm::VersionTuple python) {
  return Finder(module, python).find();
}

}  // namespace assertcat::python
