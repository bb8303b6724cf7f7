#include "languages/cpp/text/raw_lexer.h"

#include <algorithm>
#include <cstring>
#include <string>

#include "support/text.h"

namespace assertcat::cpp {
namespace {

using Class = ByteClass;

bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\f' || c == '\v'; }

// Compilers forgive blanks between the backslash and the newline.
bool is_spliced(const char* begin, const char* newline) {
  while (newline > begin && is_blank(newline[-1])) --newline;
  return newline > begin && newline[-1] == '\\';
}

const char* find(const char* from, const char* end, char c) {
  const void* hit = std::memchr(from, c, end - from);
  return hit != nullptr ? static_cast<const char*>(hit) : end;
}

bool is_raw_prefix(std::string_view word) {
  return word == "R" || word == "u8R" || word == "uR" || word == "UR" || word == "LR";
}

}  // namespace

RawToken RawLexer::next_of_any_kind() {
  using enum RawToken::Kind;
  while (true) {
    const char* at = at_;
    while (at < end_ && class_of(*at) == Class::kSpace) ++at;
    if (at == end_) return {};
    const char* const start = at_ = at;
    RawToken::Kind kind = kLiteral;
    if (class_of(*at) == Class::kLetter) {
      while (at < end_ && is_word_character(*at)) ++at;
      at_ = at;
      if (at == end_ || *at != '"' || !is_raw_prefix({start, at})) return {kWord, {start, at}};
      skip_raw_string();
    } else if (class_of(*at) == Class::kDigit) {
      skip_number();
    } else if (*at == '"' || *at == '\'') {
      skip_quoted();
    } else if (*at == '/' && skip_comment()) {
      continue;
    } else if (*at == '#' && directives_ == Directives::kYes && starts_line(at)) {
      skip_directive();
      kind = kDirective;
    } else {
      ++at_;
      kind = kPunctuation;
    }
    return {kind, {start, at_}};
  }
}

bool RawLexer::starts_line(const char* hash) const {
  while (hash > begin_ && is_blank(hash[-1])) --hash;
  return hash == begin_ || hash[-1] == '\n' ||
         (hash - begin_ >= 2 && hash[-1] == '/' && hash[-2] == '*');
}

bool RawLexer::skip_comment() {
  if (end_ - at_ < 2) return false;
  if (at_[1] == '/') {
    do {
      at_ = find(at_ + 1, end_, '\n');
    } while (at_ < end_ && is_spliced(begin_, at_));
    return true;
  }
  if (at_[1] != '*') return false;
  const char* slash = std::min(at_ + 2, end_ - 1);
  do {
    slash = find(slash + 1, end_, '/');
  } while (slash < end_ && slash[-1] != '*');
  at_ = slash < end_ ? slash + 1 : end_;
  return true;
}

// An apostrophe in prose, as under "#if 0", reaches only to the end of its line.
void RawLexer::skip_quoted() {
  const char quote = *at_++;
  while (at_ < end_ && *at_ != quote && *at_ != '\n') at_ += *at_ == '\\' && at_ + 1 < end_ ? 2 : 1;
  if (at_ < end_ && *at_ == quote) ++at_;
}

void RawLexer::skip_raw_string() {
  constexpr size_t kMaxDelimiter = 16;
  const std::string_view rest(at_ + 1, end_);
  const size_t open = rest.substr(0, kMaxDelimiter + 1).find('(');
  if (open == std::string_view::npos) return skip_quoted();
  const std::string closing = ")" + std::string(rest.substr(0, open)) + '"';
  const size_t close = find_bytes(rest, closing, open);
  at_ = close == std::string_view::npos ? end_ : rest.data() + close + closing.size();
}

void RawLexer::skip_number() {
  while (at_ < end_ && (is_word_character(*at_) || *at_ == '.' ||
                        (*at_ == '\'' && at_ + 1 < end_ && is_word_character(at_[1])))) {
    ++at_;
  }
}

void RawLexer::skip_directive() {
  while (at_ < end_ && (*at_ != '\n' || is_spliced(begin_, at_))) {
    if (class_of(*at_) == Class::kLetter) {
      next();
    } else if (class_of(*at_) == Class::kDigit) {
      skip_number();
    } else if (*at_ == '"' || *at_ == '\'') {
      skip_quoted();
    } else if (*at_ != '/' || !skip_comment()) {
      ++at_;
    }
  }
}

Directive::Directive(std::string_view text) {
  const RawToken word = RawLexer(text.substr(1), RawLexer::Directives::kNo).next();
  if (!word.is_word()) return;
  keyword = word.text;
  rest = text.substr(keyword.data() + keyword.size() - text.data());
}

bool Directive::includes() const {
  return keyword == "include" || keyword == "include_next" || keyword == "import";
}

std::string_view Directive::first_word() const {
  const RawToken word = RawLexer(rest, RawLexer::Directives::kNo).next();
  return word.is_word() ? word.text : "";
}

std::string_view Directive::header() const {
  const RawToken first = RawLexer(rest, RawLexer::Directives::kNo).next();
  if (!first.is('<') && !first.text.starts_with('"')) return {};
  const std::string_view name = rest.substr(first.text.data() - rest.data());
  return name.substr(0, name.find(first.is('<') ? '>' : '"', 1));
}

void for_each_word(std::string_view text, llvm::function_ref<void(std::string_view)> visit) {
  RawLexer lexer(text, RawLexer::Directives::kNo);
  while (const RawToken token = lexer.next()) {
    if (token.is_word()) visit(token.text);
  }
}

void for_each_hash_line(std::string_view text, llvm::function_ref<void(const Directive&)> visit) {
  const char* const begin = text.data();
  const char* const end = begin + text.size();
  for (const char* at = find(begin, end, '#'); at < end; at = find(at, end, '#')) {
    const char* const hash = at;
    const char* before = hash;
    while (before > begin && is_blank(before[-1])) --before;
    do {
      at = find(at + 1, end, '\n');
    } while (at < end && is_spliced(hash, at));
    if (before == begin || before[-1] == '\n' || std::string_view(begin, before).ends_with("*/")) {
      visit(Directive({hash, at}));
    }
  }
}

size_t length_of_call(std::string_view text) {
  // Calls that nest, or are never closed, would each read the rest of the file.
  constexpr size_t kMaxCallBytes = 4096;
  RawLexer lexer(text.substr(0, kMaxCallBytes));
  const std::string_view name = lexer.next().text;
  int depth = 0;
  while (const RawToken token = lexer.next()) {
    if (depth == 0 && !token.is('(') && !token.is(':') && !token.is_word()) break;
    depth += token.is('(') ? 1 : token.is(')') ? -1 : 0;
    if (depth == 0 && token.is(')')) return token.text.data() + 1 - text.data();
  }
  return name.size();
}

}  // namespace assertcat::cpp
