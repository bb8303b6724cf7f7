#include "audit/source_text.h"

#include <algorithm>

#include <llvm/ADT/StringExtras.h>

#include "support/text.h"

namespace assertcat::audit {
namespace {

// Generated code may put a megabyte on one line, with a finding in every statement.
constexpr size_t kMaxCallBytes = 4096;
constexpr size_t kMaxBytesBefore = 80;
constexpr size_t kMaxMarkedBytes = 160;
constexpr size_t kMaxBytesAfter = 60;
constexpr int kMaxNextLines = 4;

bool is_continuation_byte(char c) { return (c & 0xC0) == 0x80; }

// The length of the call that starts the text, to its closing parenthesis; 0 if there is none. It
// only decides what is underlined and where a comment may stand, so it need not know all strings.
size_t length_of_call(std::string_view text) {
  int depth = 0;
  char quote = 0;
  for (size_t at = 0; at < std::min(text.size(), kMaxCallBytes); ++at) {
    const char c = text[at];
    if (quote != 0) {
      if (c == '\\') ++at;
      if (c == quote || c == '\n') quote = 0;
    } else if (c == '"' || c == '\'') {
      quote = c;
    } else if (c == '(') {
      ++depth;
    } else if (c == ')' && --depth <= 0) {
      return at + 1;
    } else if (depth == 0 && (c == '\n' || c == '\r')) {
      break;
    }
  }
  return 0;
}

std::string start_of(std::string_view text, size_t limit) {
  if (text.size() <= limit) return std::string(text);
  while (limit > 0 && is_continuation_byte(text[limit])) --limit;
  return std::string(text.substr(0, limit)) + "...";
}

std::string end_of(std::string_view text, size_t limit) {
  if (text.size() <= limit) return std::string(text);
  while (limit > 0 && is_continuation_byte(text[text.size() - limit])) --limit;
  return "..." + std::string(text.substr(text.size() - limit));
}

}  // namespace

SourceText::SourceText(std::string bytes)
    : text_(std::move(bytes)), is_ascii_(llvm::isASCII(without_bom(text_))) {
  text_.erase(0, text_.size() - without_bom(text_).size());
  line_starts_.push_back(0);
  for (size_t at = 0; at < text_.size(); ++at) {
    if (text_[at] == '\n' || (text_[at] == '\r' && text_[at + 1] != '\n')) {
      line_starts_.push_back(at + 1);
    }
  }
  line_starts_.push_back(text_.size());
}

int SourceText::line_of(std::string_view part) const {
  const size_t offset = part.data() - text_.data();
  return std::ranges::upper_bound(line_starts_, offset) - line_starts_.begin();
}

bool SourceText::has_line(int number) const {
  return number > 0 && static_cast<size_t>(number) < line_starts_.size();
}

std::string_view SourceText::line(int number) const {
  return llvm::StringRef(text_).slice(line_starts_[number - 1], line_starts_[number]).rtrim("\r\n");
}

size_t SourceText::offset_of(const Location& location) const {
  const std::string_view text = line(location.line);
  if (location.column == 0) return text.size() - llvm::StringRef(text).ltrim().size();
  if (is_ascii_) return std::min<size_t>(location.column - 1, text.size());
  size_t at = 0;
  for (int column = 1; column < location.column && at < text.size(); ++column) {
    ++at;
    while (at < text.size() && is_continuation_byte(text[at])) ++at;
  }
  return at;
}

int SourceText::last_line_of(const Location& location) const {
  const size_t start = line_starts_[location.line - 1] + offset_of(location);
  const size_t end = start + length_of_call(all().substr(start));
  const int last = std::ranges::lower_bound(line_starts_, end) - line_starts_.begin();
  return std::max(last, location.line);
}

std::optional<Excerpt> SourceText::excerpt_at(const Location& location) const {
  if (!has_line(location.line) || line(location.line).empty()) return std::nullopt;
  const size_t start = offset_of(location);
  const std::string_view rest = line(location.line).substr(start);
  size_t length = location.column == 0 ? 0 : length_of_call(rest);
  if (length == 0) length = rest.size();
  Excerpt excerpt{end_of(line(location.line).substr(0, start), kMaxBytesBefore),
                  start_of(rest.substr(0, length), kMaxMarkedBytes),
                  start_of(rest.substr(length), kMaxBytesAfter)};
  const int last = std::min(last_line_of(location), location.line + kMaxNextLines);
  for (int next = location.line + 1; location.column > 0 && next <= last; ++next) {
    excerpt.next_lines.push_back(start_of(line(next), kMaxMarkedBytes));
  }
  return excerpt;
}

std::string_view SourceText::lines_around(const Location& location) const {
  if (!has_line(location.line)) return {};
  int first = location.line;
  if (first > 1) {
    const llvm::StringRef above = llvm::StringRef(line(first - 1)).ltrim();
    if (above.starts_with("#") || above.starts_with("//") || above.starts_with("/*")) --first;
  }
  return llvm::StringRef(text_).slice(line_starts_[first - 1],
                                      line_starts_[last_line_of(location)]);
}

std::vector<std::string_view> ignored_ids_in(std::string_view text) {
  constexpr std::string_view kMark = "assertcat:";
  constexpr size_t kMaxListBytes = 1024;
  std::vector<std::string_view> ids;
  for (size_t at = 0; (at = find_bytes(text, kMark, at)) != std::string_view::npos;) {
    at += kMark.size();
    llvm::StringRef rest = llvm::StringRef(text.substr(at, kMaxListBytes)).ltrim(" \t");
    if (!rest.consume_front("ignore[")) continue;
    for (const llvm::StringRef id :
         llvm::split(rest.take_front(rest.find_first_of("]\r\n")), ',')) {
      if (!id.trim().empty()) ids.push_back(id.trim());
    }
  }
  return ids;
}

}  // namespace assertcat::audit
