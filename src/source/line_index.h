// Turns offsets in a SourceText into lines and columns, and back.
#pragma once

#include <string_view>
#include <vector>

#include "model/catalog.h"

namespace assertcat {

class LineIndex {
 public:
  // The text must outlive it.
  explicit LineIndex(std::string_view text);

  [[nodiscard]] int line_count() const { return static_cast<int>(starts_.size()); }
  // Without its line break.
  [[nodiscard]] std::string_view line(int number) const;
  [[nodiscard]] int line_at(size_t offset) const;

  // Places that are near each other cost only their distance, however long their line.
  [[nodiscard]] Position position_at(size_t offset);
  [[nodiscard]] Location location_of(const std::string& file, size_t begin, size_t end);
  // The nearest that the text has.
  [[nodiscard]] size_t offset_of(Position position);

 private:
  std::string_view text_;
  std::vector<size_t> starts_;
  size_t last_offset_ = 0;
  Position last_ = {1, 1};
};

}  // namespace assertcat
