#include "support/json_writer.h"

#include <algorithm>

namespace assertcat {

void append_json_string(std::string& json, std::string_view text) {
  const auto is_plain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
  if (std::ranges::all_of(text, is_plain)) {
    json.append(1, '"').append(text).push_back('"');
  } else {
    llvm::raw_string_ostream stream(json);
    JsonWriter(stream).value(llvm::StringRef(text));
  }
}

std::string json_string(std::string_view text) {
  std::string json;
  append_json_string(json, text);
  return json;
}

}  // namespace assertcat
