#include "audit/quoted_source.h"

#include <algorithm>

#include <llvm/ADT/StringExtras.h>

#include "languages/front_end.h"
#include "source/source_text.h"
#include "support/text.h"

namespace assertcat::audit {
namespace {

// Generated code may put a megabyte on one line, with a finding in every statement.

constexpr size_t kMaxBytesBefore = 80;
constexpr size_t kMaxMarkedBytes = 160;
constexpr size_t kMaxBytesAfter = 60;
constexpr int kMaxNextLines = 4;

bool is_continuation_byte(char c) { return (c & 0xC0) == 0x80; }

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

QuotedSource::QuotedSource(std::string bytes)
    : text_(normalize_source(std::move(bytes)).text), lines_(text_) {}

int QuotedSource::line_of(std::string_view part) const {
  return lines_.line_at(part.data() - text_.data());
}

std::optional<Excerpt> QuotedSource::excerpt_at(const Location& location) {
  if (location.line < 1 || location.line > lines_.line_count()) return std::nullopt;
  const std::string_view line = lines_.line(location.line);
  if (line.empty()) return std::nullopt;
  const auto offset_in_line = [&](int column) {
    return lines_.offset_of({location.line, column}) - (line.data() - text_.data());
  };
  const size_t start = location.column == 0 ? line.size() - llvm::StringRef(line).ltrim().size()
                                            : offset_in_line(location.column);
  const size_t end = location.end.line == location.line
                         ? std::max(start, offset_in_line(location.end.column))
                         : line.size();
  Excerpt excerpt{end_of(line.substr(0, start), kMaxBytesBefore),
                  start_of(line.substr(start, end - start), kMaxMarkedBytes),
                  start_of(line.substr(end), kMaxBytesAfter)};
  const int last =
      std::min({location.end.line, location.line + kMaxNextLines, lines_.line_count()});
  for (int next = location.line + 1; next <= last; ++next) {
    excerpt.next_lines.push_back(start_of(lines_.line(next), kMaxMarkedBytes));
  }
  return excerpt;
}

std::string_view QuotedSource::lines_around(const Location& location) const {
  if (location.line < 1 || location.line > lines_.line_count()) return {};
  int first = location.line;
  if (first > 1) {
    const llvm::StringRef above = llvm::StringRef(lines_.line(first - 1)).ltrim();
    if (above.starts_with("#") || above.starts_with("//") || above.starts_with("/*")) --first;
  }
  const std::string_view last =
      lines_.line(std::clamp(location.end.line, location.line, lines_.line_count()));
  return {lines_.line(first).begin(), last.end()};
}

std::vector<std::string_view> ignored_ids_in(std::string_view text) {
  constexpr size_t kMaxListBytes = 1024;
  std::vector<std::string_view> ids;
  for (size_t at = 0; (at = find_bytes(text, kCommentMark, at)) != std::string_view::npos;) {
    at += kCommentMark.size();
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
