#include "report/log/json_cursor.h"

#include <fmt/core.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>

#include "support/text.h"

namespace assertcat::report {

std::string_view JsonCursor::value() {
  const bool is_string = at('"');
  const char* const start = next_;
  if (!(is_string ? skip_string() : skip_value())) return {};
  return {start, next_};
}

bool JsonCursor::skip_word() {
  const char* const start = next_;
  while (next_ < end_ &&
         (llvm::isAlnum(*next_) || *next_ == '.' || *next_ == '-' || *next_ == '+')) {
    ++next_;
  }
  std::string_view word(start, next_);
  if (word == "true" || word == "false" || word == "null") return true;
  if (word.starts_with('-')) word.remove_prefix(1);
  if (word.empty()) return false;
  return llvm::isDigit(word[0]) || word == "NaN" || word == "Infinity" || word == "nan" ||
         word == "inf";
}

// A loop, since details may nest deeper than the stack allows.
bool JsonCursor::skip_value() {
  llvm::SmallVector<char, 64> closers;
  std::string_view name;
  while (true) {
    if (!closers.empty() && closers.back() == '}' && !key(name)) return false;
    if (at('"')) {
      if (!skip_string()) return false;
    } else if (at('{') || at('[')) {
      const char closer = *next_++ == '{' ? '}' : ']';
      if (!consume(closer)) {
        closers.push_back(closer);
        continue;
      }
    } else if (!skip_word()) {
      return false;
    }
    for (; !closers.empty(); closers.pop_back()) {
      const bool has_comma = consume(',');
      if (consume(closers.back())) continue;
      if (!has_comma) return false;
      break;
    }
    if (closers.empty()) return true;
  }
}

std::string text_of(std::string_view value) {
  if (!value.starts_with('"')) return valid_utf8(value);
  std::string contents = valid_utf8(value.substr(1, value.size() - 2));
  if (contents.find('\\') == std::string::npos) return contents;
  std::string strict = "\"";
  for (const char c : contents) {
    if (static_cast<unsigned char>(c) < ' ') {
      strict += fmt::format("\\u{:04x}", static_cast<int>(c));
    } else {
      strict += c;
    }
  }
  llvm::Expected<llvm::json::Value> parsed = llvm::json::parse(strict + '"');
  if (parsed) return parsed->getAsString()->str();
  llvm::consumeError(parsed.takeError());
  return contents;
}

bool is_truthy(std::string_view value) {
  if (value.empty()) return false;
  switch (value[0]) {
    case 't':
      return true;
    case 'f':
      return false;
    case '"':
      return value.size() > 2;
    case '[':
    case '{':
      return value.find_first_not_of(" \t\r", 1) != value.size() - 1;
    default:
      return value != "null" &&
             value.substr(0, value.find_first_of("eE")).find_first_not_of("-0.") != value.npos;
  }
}

}  // namespace assertcat::report
