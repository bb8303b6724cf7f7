#include "report/log/pastable_word.h"

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

#include "support/text.h"

namespace assertcat::report {

std::string pastable_word(std::string_view text) {
  if (printable(text) == text) return shell_word(text);
  std::string format;
  for (const char c : text) {
    if (c == '\n') {
      format += "\\n";
    } else if (c == '\\' || c == '%') {
      format.append(2, c);
    } else if (!llvm::isPrint(c) || c == '#' || (c == '-' && format.empty())) {
      format += fmt::format("\\{:03o}", static_cast<unsigned char>(c));
    } else {
      format += c;
    }
  }
  return fmt::format("\"$(printf {})\"", shell_word(format));
}

}  // namespace assertcat::report
