#include "languages/python/syntax/string_literal.h"

#include <algorithm>
#include <array>

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/Unicode.h>

#include "languages/python/bounds.h"
#include "languages/python/syntax/words.h"

namespace assertcat::python {
namespace {

constexpr size_t kFailed = std::string_view::npos;
using Pieces = std::vector<StringPiece>;

StringLiteral read_prefix(std::string_view text, size_t quote) {
  constexpr std::array<std::string_view, 11> kPrefixes = {"f",  "r",  "b",  "u",  "t", "rb",
                                                          "br", "rf", "fr", "rt", "tr"};
  const std::string_view word = word_at(text, quote);
  if (word.empty() || word.size() > 2) return {.begin = quote};
  const std::string prefix = llvm::StringRef(word).lower();
  if (std::ranges::find(kPrefixes, prefix) == kPrefixes.end()) return {.begin = quote};
  const auto has = [&](const char* letters) { return prefix.find_first_of(letters) != kFailed; };
  return {.begin = quote - prefix.size(),
          .is_raw = has("r"),
          .has_fields = has("ft"),
          .is_text = !has("bt")};
}

// Each function gives the offset after what it read, or kFailed.
class StringReader {
 public:
  StringReader(std::string_view text, size_t quote, size_t depth)
      : text_(text),
        literal_(read_prefix(text, quote)),
        quotes_(text.substr(quote, 3)),
        depth_(depth) {
    if (quotes_.size() < 3 || quotes_[1] != quotes_[0] || quotes_[2] != quotes_[0]) {
      quotes_ = quotes_.substr(0, 1);
    }
  }

  StringLiteral read(Pieces* pieces) {
    const size_t body = quotes_.data() + quotes_.size() - text_.data();
    const size_t end =
        literal_.has_fields ? read_parts(body, Part::kBody, pieces) : read_plain(body, pieces);
    literal_.end = end == kFailed ? 0 : end + quotes_.size();
    return literal_;
  }

 private:
  enum class Part { kBody, kFormatSpec };

  [[nodiscard]] char at(size_t offset) const { return offset < text_.size() ? text_[offset] : 0; }
  [[nodiscard]] bool closes(size_t offset) const {
    return text_[offset] == quotes_[0] && text_.substr(offset).starts_with(quotes_);
  }

  [[nodiscard]] bool is_escaped(size_t offset) const {
    size_t backslashes = 0;
    while (text_[offset - backslashes - 1] == '\\') ++backslashes;
    return backslashes % 2 == 1;
  }

  static void add_text(Pieces* pieces, size_t begin, size_t end) {
    if (pieces != nullptr && end > begin) pieces->push_back({begin, end});
  }

  // Jumps from quote to quote, as docstrings are much of any file.
  size_t read_plain(size_t begin, Pieces* pieces) const {
    size_t end = begin;
    while ((end = text_.find(quotes_[0], end)) != kFailed && (!closes(end) || is_escaped(end))) {
      ++end;
    }
    if (end == kFailed) return kFailed;
    if (quotes_.size() == 1) {
      const std::string_view head = text_.substr(0, end);
      for (size_t line = begin; (line = head.find('\n', line)) != kFailed; ++line) {
        if (!is_escaped(line)) return kFailed;
      }
    }
    add_text(pieces, begin, end);
    return end;
  }

  // Stops at the closing quote of the body, or at the closing brace of a format spec.
  size_t read_parts(size_t begin, Part part, Pieces* pieces) {
    for (size_t next = begin; next < text_.size();) {
      const char c = text_[next];
      if (part == Part::kBody ? closes(next) : c == '}') {
        add_text(pieces, begin, next);
        return next;
      }
      if (c == '\\') {
        next = skip_escape(next);
      } else if (part == Part::kBody && (c == '{' || c == '}') && at(next + 1) == c) {
        add_text(pieces, begin, next + 1);
        begin = next += 2;
      } else if (c == '{') {
        add_text(pieces, begin, next);
        begin = next = read_field(next + 1, pieces);
      } else if (closes(next) || (c == '\n' && quotes_.size() == 1 && part == Part::kBody)) {
        return kFailed;
      } else {
        ++next;
      }
    }
    return kFailed;
  }

  [[nodiscard]] size_t skip_escape(size_t backslash) const {
    if (!literal_.is_raw && text_.substr(backslash).starts_with("\\N{")) {
      return std::min(text_.find('}', backslash), text_.size()) + 1;
    }
    return backslash + (at(backslash + 1) == '{' || at(backslash + 1) == '}' ? 1 : 2);
  }

  // And comments.
  [[nodiscard]] size_t skip_spaces(size_t next) const {
    while (at(next = text_.find_first_not_of(" \t\f\n", next)) == '#')
      next = text_.find('\n', next);
    return next;
  }

  size_t read_field(size_t begin, Pieces* pieces) {
    if (++depth_ > kMaxBracketDepth) return kFailed;
    StringPiece field{.begin = begin, .end = read_expression(begin), .is_field = true};
    size_t next = field.end;
    if (next == kFailed) return kFailed;
    if (at(next) == '=') next = field.echo_end = skip_spaces(next + 1);
    if (at(next) == '!') {
      field.conversion = at(next + 1);
      next = skip_spaces(next + 2);
    }
    if (at(next) == ':') {
      next = read_parts(next + 1, Part::kFormatSpec, pieces ? &field.format_spec : nullptr);
    }
    if (at(next) != '}') return kFailed;
    if (pieces != nullptr) pieces->push_back(std::move(field));
    --depth_;
    return next + 1;
  }

  [[nodiscard]] size_t read_expression(size_t next) const {
    for (size_t brackets = 0; next < text_.size();) {
      const char c = text_[next];
      if (c == '"' || c == '\'') {
        next = StringReader(text_, next, depth_).read(nullptr).end;
        if (next == 0) break;
      } else if (c == '#') {
        next = text_.find('\n', next);
      } else if (at(next + 1) == '=' && llvm::StringRef("=!<>").contains(c)) {
        next += 2;
      } else if (brackets == 0 && llvm::StringRef("}=!:").contains(c)) {
        return next;
      } else {
        if (llvm::StringRef("([{").contains(c) && ++brackets > kMaxBracketDepth) break;
        if (llvm::StringRef(")]}").contains(c) && brackets-- == 0) break;
        ++next;
      }
    }
    return kFailed;
  }

  std::string_view text_;
  StringLiteral literal_;
  std::string_view quotes_;
  size_t depth_;
};

// Consumes a numeric or named escape, which starts after its backslash.
std::optional<char32_t> take_code_point(llvm::StringRef& rest) {
  if (rest.consume_front("N{")) {
    const auto [name, after] = rest.split('}');
    rest = after;
    return llvm::sys::unicode::nameToCodepointStrict(name.upper());
  }
  const auto is_octal = [](char c) { return c >= '0' && c <= '7'; };
  const bool octal = is_octal(rest.front());
  const size_t length = octal                 ? rest.take_front(3).take_while(is_octal).size()
                        : rest.front() == 'x' ? 2
                        : rest.front() == 'u' ? 4
                                              : 8;
  if (!octal) rest = rest.drop_front();
  uint32_t code = 0;
  if (rest.size() < length || rest.take_front(length).getAsInteger(octal ? 8 : 16, code)) {
    return std::nullopt;
  }
  rest = rest.drop_front(length);
  return code;
}

}  // namespace

StringLiteral read_string(std::string_view text, size_t quote, Pieces* pieces) {
  return StringReader(text, quote, 0).read(pieces);
}

std::optional<std::string> unescape(std::string_view text, const StringLiteral& literal) {
  if (literal.is_raw) return std::string(text);
  constexpr std::string_view kLetters = "\\'\"abfnrtv";
  constexpr std::string_view kMeanings = "\\'\"\a\b\f\n\r\t\v";
  std::string value;
  llvm::StringRef rest = text;
  for (size_t backslash = 0; (backslash = rest.find('\\')) < rest.size() - 1 && !rest.empty();) {
    value += rest.take_front(backslash);
    rest = rest.drop_front(backslash + 1);
    if (const size_t letter = kLetters.find(rest.front()); letter != kFailed) {
      value += kMeanings[letter];
      rest = rest.drop_front();
    } else if (llvm::StringRef("01234567xuUN").contains(rest.front())) {
      const std::optional<char32_t> code = take_code_point(rest);
      std::array<char, UNI_MAX_UTF8_BYTES_PER_CODE_POINT> bytes{};
      char* end = bytes.data();
      if (!code || !llvm::ConvertCodePointToUTF8(*code, end)) return std::nullopt;
      value.append(bytes.data(), end);
    } else if (!rest.consume_front("\n")) {
      value += '\\';
    }
  }
  return value += rest;
}

}  // namespace assertcat::python
