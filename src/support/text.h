// Scanned files and logs may hold any bytes. These functions keep such text harmless and valid
// wherever we write it.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

namespace assertcat {

[[nodiscard]] bool is_ascii(std::string_view text);
[[nodiscard]] bool is_utf8(std::string_view text);

// Replaces invalid UTF-8 with U+FFFD.
[[nodiscard]] std::string valid_utf8(std::string_view text);

// For a terminal: control characters, direction overrides and invalid bytes become escapes.
[[nodiscard]] std::string printable(std::string_view text);

// printable(), in double quotes.
[[nodiscard]] std::string in_quotes(std::string_view text);

// One word of a shell command, quoted only where it must be.
[[nodiscard]] std::string shell_word(std::string_view text);

[[nodiscard]] std::string_view without_bom(std::string_view text);

[[nodiscard]] size_t count_code_points(std::string_view text);

// "1 file", "2 files". Give `plural` where adding an "s" is wrong.
[[nodiscard]] std::string counted(size_t count, std::string_view noun,
                                  std::string_view plural = {});

// The candidate that `word` is most likely a slip for, or "" if none is close.
[[nodiscard]] std::string_view nearest(std::string_view word,
                                       std::span<const std::string_view> candidates);

// Where `needle` first stands in `text` at or after `from`, or npos. Several times faster than
// string_view::find on source code.
[[nodiscard]] size_t find_bytes(std::string_view text, std::string_view needle, size_t from = 0);

[[nodiscard]] inline bool contains(std::string_view text, std::string_view needle) {
  return find_bytes(text, needle) != std::string_view::npos;
}

}  // namespace assertcat
