// The text of a file that a finding points into, for its excerpt and its ignore comments.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "audit/finding.h"
#include "source/line_index.h"

namespace assertcat::audit {

class QuotedSource {
 public:
  explicit QuotedSource(std::string bytes);
  QuotedSource(const QuotedSource&) = delete;

  // Marks the call at the location, or the whole line if it has no column.
  [[nodiscard]] std::optional<Excerpt> excerpt_at(const Location& location);

  // The lines of the call at the location, and the line above if that is only a comment.
  [[nodiscard]] std::string_view lines_around(const Location& location) const;

  // The number of the line on which a part of all() starts.
  [[nodiscard]] int line_of(std::string_view part) const;

  [[nodiscard]] std::string_view all() const { return text_; }

 private:
  std::string text_;
  LineIndex lines_;
};

// The ids in each `assertcat: ignore[ID, ...]` of the text.
[[nodiscard]] std::vector<std::string_view> ignored_ids_in(std::string_view text);

}  // namespace assertcat::audit
