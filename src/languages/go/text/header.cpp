#include "languages/go/text/header.h"

#include <llvm/ADT/StringExtras.h>

#include "languages/go/text/literals.h"

namespace assertcat::go {
namespace {

using llvm::StringRef;

// "a,b c" means (a && b) || c.
std::string from_plus_build(StringRef line) {
  llvm::SmallVector<StringRef> options;
  llvm::SplitString(line, options);
  std::string expression;
  for (const char c : llvm::join(options, "||")) expression += c == ',' ? "&&" : std::string(1, c);
  return "(" + expression + ")";
}

// The older `+build` lines count only without a newer one, and only above a blank line.
std::string constraint_in(StringRef comments) {
  std::vector<std::string> older;
  size_t above_blank_line = 0;
  bool is_in_block = false;
  for (StringRef line : llvm::split(comments.take_front(comments.rfind('\n')), '\n')) {
    line = line.trim();
    if (is_in_block || line.starts_with("/*")) {
      is_in_block = !line.contains("*/");
    } else if (line.consume_front("//go:build ") || line.consume_front("//go:build\t")) {
      return line.str();
    } else if (line.empty()) {
      above_blank_line = older.size();
    } else if (line = line.ltrim("/ \t"); line.consume_front("+build ")) {
      older.push_back(from_plus_build(line));
    }
  }
  older.resize(above_blank_line);
  return llvm::join(older, "&&");
}

class Tokens {
 public:
  explicit Tokens(StringRef text) : text_(text) { take(); }

  [[nodiscard]] StringRef next() const { return text_.slice(begin_, end_); }
  [[nodiscard]] size_t offset() const { return begin_; }

  StringRef take() {
    const StringRef taken = next();
    StringRef rest = text_.substr(end_).ltrim(" \t\r\n;");
    while (rest.starts_with("//") || rest.starts_with("/*")) {
      rest = rest.drop_front(2).split(rest[1] == '/' ? "\n" : "*/").second.ltrim(" \t\r\n;");
    }
    begin_ = text_.size() - rest.size();
    end_ = rest.starts_with("\"") || rest.starts_with("`")
               ? kLexicalRules.literal_end(text_, begin_)
               : begin_ + std::max<size_t>(1, rest.take_while(is_name_byte).size());
    return taken;
  }

  bool consume(StringRef token) { return next() == token && !take().empty(); }

 private:
  StringRef text_;
  size_t begin_ = 0;
  size_t end_ = 0;
};

bool read_import(Tokens& tokens, Header& header) {
  const StringRef name = unquote(tokens.next()) ? "" : tokens.take();
  std::optional<std::string> path = unquote(tokens.next());
  if (!path) return false;
  tokens.take();
  header.imports.push_back({name.str(), std::move(*path)});
  return true;
}

bool read_clauses(Tokens& tokens, Header& header) {
  if (!tokens.consume("package")) return false;
  header.package = tokens.take();
  while (tokens.consume("import")) {
    if (!tokens.consume("(")) {
      if (!read_import(tokens, header)) return false;
      continue;
    }
    while (!tokens.consume(")")) {
      if (!read_import(tokens, header)) return false;
    }
  }
  return true;
}

}  // namespace

Header read_header(std::string_view text) {
  Tokens tokens(text);
  Header header{.constraint = constraint_in(text.substr(0, tokens.offset()))};
  header.is_valid = read_clauses(tokens, header);
  header.end = tokens.offset();
  return header;
}

}  // namespace assertcat::go
