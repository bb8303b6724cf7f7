#include "languages/python/syntax/flat_line.h"

#include <algorithm>

#include "languages/python/bounds.h"
#include "languages/python/syntax/words.h"

namespace assertcat::python {
namespace {

class Flattener {
 public:
  Flattener(std::string_view text, const Line& line)
      : text_(text), base_(line.begin), flat_{.code = std::string(line.end - line.begin, ' ')} {
    copy_code(line.begin, line.end);
  }

  FlatLine take() { return std::move(flat_); }

 private:
  void put(size_t offset, char c) {
    flat_.code[offset - base_] = c;
    if (++kept_ > kMaxStatementBytes) flat_.is_too_long = true;
  }

  void copy_code(size_t at, size_t end) {
    size_t run = 0;
    size_t code_start = at;  // of what was copied since the last string
    bool follows_string = false;
    size_t copied = 0;
    while (at < end) {
      const char c = text_[at];
      if (c == '#') {
        at = text_.find('\n', at);
      } else if (c == '"' || c == '\'') {
        StringPart part;
        part.literal = read_string(text_, at, &part.pieces);
        const size_t prefix = at - std::max(part.literal.begin, code_start);
        flat_.code.replace(at - prefix - base_, prefix, prefix, ' ');
        if (!follows_string || copied > prefix) run = start_run(at - prefix, at + 1);
        code_start = at = std::max(part.literal.end, at + 1);
        follows_string = true;
        copied = 0;
        copy_fields(part.pieces);
        if (!flat_.is_too_long) flat_.strings[run].push_back(std::move(part));
      } else {
        const size_t kept_before = kept_;
        at = copy_until_string_or_comment(at, end);
        copied += kept_ - kept_before;
      }
    }
  }

  size_t copy_until_string_or_comment(size_t at, size_t end) {
    const std::string_view text = text_;
    char* next = &flat_.code[at - base_];
    size_t kept = kept_;
    for (; at < end && text[at] != '#' && text[at] != '"' && text[at] != '\''; ++at) {
      const bool is_blank = llvm::isSpace(text[at]) || text[at] == '\\';
      *next++ = is_blank ? ' ' : text[at];
      kept += is_blank ? 0 : 1;
    }
    kept_ = kept;
    flat_.is_too_long = kept > kMaxStatementBytes;
    return at;
  }

  // The name stands clear of a keyword before it, as in `if"a"`.
  size_t start_run(size_t begin, size_t after_quote) {
    const bool touches_word = begin > base_ && is_word_byte(text_[begin - 1]);
    put(touches_word ? after_quote : begin, 's');
    if (!flat_.is_too_long) flat_.strings.emplace_back();
    return flat_.strings.size() - 1;
  }

  void copy_fields(const std::vector<StringPiece>& pieces) {
    for (const StringPiece& piece : pieces) {
      if (!piece.is_field) continue;
      put(piece.begin - 1, '(');
      copy_code(piece.begin, piece.end);
      put(piece.end, ')');
      copy_fields(piece.format_spec);
    }
  }

  std::string_view text_;
  size_t base_;
  size_t kept_ = 0;
  FlatLine flat_;
};

void blank(std::string& code, size_t begin, size_t count) {
  code.replace(begin, count, count, ' ');
}

// The grammar does not know their defaults.
void blank_type_parameters(std::string& code, size_t keyword_size) {
  const size_t name = skip_blanks(code, keyword_size);
  size_t at = skip_blanks(code, name + word_at(code, name).size());
  for (int depth = 0; at < code.size() && (depth > 0 || code[at] == '['); ++at) {
    depth += code[at] == '[' ? 1 : code[at] == ']' ? -1 : 0;
    code[at] = ' ';
  }
}

// The grammar would read `type(x).y = 1` as a type alias, and `print -1` as Python 2.
void hide_soft_keyword(std::string& code, std::string_view word) {
  const size_t next = skip_blanks(code, word.size());
  const std::string_view second = word_at(code, next);
  if (word == "type" && is_word_byte(code[next]) && code.find('=') != std::string::npos &&
      !llvm::is_contained({"if", "in", "is", "and", "or", "not"}, second)) {
    blank_type_parameters(code, word.size());
    blank(code, 0, word.size());
  } else if (word == "type" || word == "match" || word == "print" || word == "exec") {
    code[0] = '_';
  }
}

}  // namespace

FlatLine flatten(std::string_view text, const Line& line) { return Flattener(text, line).take(); }

size_t complete_statement(std::string& code, LineKind kind) {
  constexpr std::string_view kMatchHeader = "match 0:\n ";
  const size_t keyword = word_at(code, 0).size();
  switch (kind) {
    case LineKind::kIf:
    case LineKind::kElif:
    case LineKind::kWhile:
    case LineKind::kMatch:
      blank(code, 0, keyword);
      code.front() = '(';
      code.back() = ')';
      return 0;
    case LineKind::kDecorator:
      code.front() = '(';
      code += ')';
      return 0;
    case LineKind::kExcept:
      if (const size_t next = skip_blanks(code, keyword); code[next] == '*') code[next] = ' ';
      code.replace(0, keyword, code[skip_blanks(code, keyword)] == ':' ? "with 0" : "with  ");
      break;
    case LineKind::kDef:
    case LineKind::kClass:
      blank_type_parameters(code, keyword);
      break;
    case LineKind::kCase:
      code.insert(0, kMatchHeader).append("pass");
      return kMatchHeader.size();
    case LineKind::kFor:
    case LineKind::kWith:
      break;
    case LineKind::kElse:
    case LineKind::kTry:
    case LineKind::kFinally:
      code = "pass";
      return 0;
    default:
      hide_soft_keyword(code, std::string(code, 0, keyword));
      return 0;
  }
  code += "pass";
  return 0;
}

}  // namespace assertcat::python
