#include "source/top_level.h"

#include <algorithm>

#include <llvm/ADT/StringExtras.h>

#include "support/text.h"

namespace assertcat {
namespace {

constexpr size_t kNone = std::string_view::npos;

// `start` is that of a // or /*. A line comment ends before its line break.
size_t comment_end(std::string_view text, size_t start, bool comments_nest) {
  if (text[start + 1] == '/') return std::min(text.find('\n', start), text.size());
  size_t depth = 1;
  for (size_t at = start + 2; at + 1 < text.size(); ++at) {
    const std::string_view pair = text.substr(at, 2);
    if (pair == "*/") {
      if (--depth == 0) return at + 2;
      ++at;
    } else if (comments_nest && pair == "/*") {
      ++depth;
      ++at;
    }
  }
  return kNone;
}

char opener_of(char closer) {
  if (closer == ')') return '(';
  return closer == ']' ? '[' : '{';
}

bool is_name_byte(char c) { return llvm::isAlnum(c) || c == '_' || !llvm::isASCII(c); }

}  // namespace

TopLevel split_top_level(std::string_view text, const LexicalRules& rules, size_t from) {
  TopLevel result;
  std::vector<size_t> open;
  TopLevelItem item{.begin = kNone};
  size_t asked_at = kNone;  // so that a run of blank lines asks once
  for (size_t at = from, next = 0; at < text.size(); at = next) {
    const char c = text[at];
    next = at + 1;
    bool is_token = true;
    switch (c) {
      case ' ':
      case '\t':
      case '\r':
        continue;
      case '\n':
        is_token = false;
        break;
      case '/':
        is_token = next == text.size() || (text[next] != '/' && text[next] != '*');
        if (!is_token) next = comment_end(text, at, rules.comments_nest);
        break;
      case '"':
      case '\'':
      case '`':
        next = rules.literal_end(text, at);
        break;
      case '(':
      case '[':
      case '{':
        open.push_back(at);
        item.depth = std::max(item.depth, open.size());
        break;
      case ')':
      case ']':
      case '}':
        if (open.empty() || text[open.back()] != opener_of(c)) {
          next = kNone;
        } else {
          open.pop_back();
        }
        break;
      default:
        break;
    }
    if (next == kNone) {
      result.error_offset = at;
      return result;
    }
    if (is_token) {
      item.begin = std::min(item.begin, at);
      item.end = next;
    }
    if (!open.empty() || item.begin == kNone || asked_at == item.end) continue;
    if (c != ';' && c != '}' && c != '\n') continue;
    asked_at = item.end;
    if (rules.ends_item(text.substr(item.begin, item.end - item.begin), text.substr(item.end))) {
      result.items.push_back(item);
      item = {.begin = kNone};
    }
  }
  if (!open.empty()) {
    result.error_offset = open.back();
  } else if (item.begin != kNone) {
    result.items.push_back(item);
  }
  return result;
}

size_t escaped_literal_end(std::string_view text, size_t quote) {
  for (size_t at = quote + 1; at < text.size(); at += text[at] == '\\' ? 2 : 1) {
    if (text[at] == text[quote]) return at + 1;
  }
  return kNone;
}

size_t find_word(std::string_view text, std::string_view word, size_t from) {
  for (size_t at = from; at < text.size() && (at = find_bytes(text, word, at)) != kNone; ++at) {
    const size_t end = at + word.size();
    if ((at == 0 || !is_name_byte(text[at - 1])) &&
        (end == text.size() || !is_name_byte(text[end]))) {
      return at;
    }
  }
  return kNone;
}

}  // namespace assertcat
