#include "support/terminal.h"

#include <array>

#include <fmt/core.h>

namespace assertcat {

std::string Terminal::paint(Paint style, std::string_view text) const {
  constexpr std::array kCodes = {"1", "2", "1;31", "32", "1;33", "1;34", "36"};
  if (!color || text.empty()) return std::string(text);
  return fmt::format("\x1b[{}m{}\x1b[0m", kCodes[static_cast<size_t>(style)], text);
}

}  // namespace assertcat
