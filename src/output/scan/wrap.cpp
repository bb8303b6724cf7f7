#include "output/scan/wrap.h"

#include <llvm/ADT/StringExtras.h>

#include "support/text.h"

namespace assertcat {

std::string wrap(std::string_view text, size_t indent) {
  constexpr size_t kWidth = 100;
  std::string lines;
  size_t column = indent;
  for (const llvm::StringRef word : llvm::split(text, ' ')) {
    const size_t width = count_code_points(word);
    if (column > indent && column + 1 + width > kWidth) {
      lines += '\n' + std::string(indent, ' ');
      column = indent;
    } else if (!lines.empty()) {
      lines += ' ';
      ++column;
    }
    lines += word;
    column += width;
  }
  return lines + '\n';
}

}  // namespace assertcat
