#include "support/json_writer.h"

#include <algorithm>

namespace assertcat {

std::string json_string(std::string_view text) {
  std::string quoted;
  const auto is_plain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
  if (std::ranges::all_of(text, is_plain)) {
    quoted.reserve(text.size() + 2);
    quoted.append(1, '"').append(text).push_back('"');
  } else {
    llvm::raw_string_ostream stream(quoted);
    JsonWriter(stream).value(llvm::StringRef(text));
  }
  return quoted;
}

}  // namespace assertcat
