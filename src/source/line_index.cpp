#include "source/line_index.h"

#include <algorithm>

#include "support/text.h"

namespace assertcat {

LineIndex::LineIndex(std::string_view text) : text_(text), starts_{0} {
  while (const size_t next = text.find('\n', starts_.back()) + 1) starts_.push_back(next);
}

std::string_view LineIndex::line(int number) const {
  const size_t end = number < line_count() ? starts_[number] - 1 : text_.size();
  return text_.substr(starts_[number - 1], end - starts_[number - 1]);
}

int LineIndex::line_at(size_t offset) const {
  return static_cast<int>(std::ranges::upper_bound(starts_, offset) - starts_.begin());
}

Position LineIndex::position_at(size_t offset) {
  if (const int number = line_at(offset); number != last_.line) {
    last_ = {number, 1};
    last_offset_ = starts_[number - 1];
  }
  const auto [first, last] = std::minmax(offset, last_offset_);
  const auto between = static_cast<int>(count_code_points(text_.substr(first, last - first)));
  last_.column += offset < last_offset_ ? -between : between;
  last_offset_ = offset;
  return last_;
}

Location LineIndex::location_of(const std::string& file, size_t begin, size_t end) {
  const Position start = position_at(begin);
  return {.file = file, .line = start.line, .column = start.column, .end = position_at(end)};
}

size_t LineIndex::offset_of(Position position) {
  const int number = std::clamp(position.line, 1, line_count());
  const size_t start = starts_[number - 1];
  const size_t end = start + line(number).size();
  if (number != last_.line) {
    last_ = {number, 1};
    last_offset_ = start;
  }
  const auto is_inside_character = [&] {
    return start < last_offset_ && last_offset_ < end && (text_[last_offset_] & 0xC0) == 0x80;
  };
  while (position.column < last_.column ? last_offset_ > start
                                        : position.column > last_.column && last_offset_ < end) {
    const int step = position.column < last_.column ? -1 : 1;
    do {
      last_offset_ += step;
    } while (is_inside_character());
    last_.column += step;
  }
  return last_offset_;
}

}  // namespace assertcat
