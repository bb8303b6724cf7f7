// Large outputs are streamed with LLVM's JSON writer: building a document first would cost more
// than the scan.
#pragma once

#include <string>
#include <string_view>

#include <llvm/Support/JSON.h>

namespace assertcat {

using JsonWriter = llvm::json::OStream;

// Writes any bytes as a JSON string; invalid UTF-8 becomes U+FFFD.
inline void write_text(JsonWriter& json, llvm::StringRef key, std::string_view text) {
  json.attribute(key, llvm::StringRef(text));
}

// The same, with its quotes, for a record whose other parts are fixed text.
[[nodiscard]] std::string json_string(std::string_view text);
void append_json_string(std::string& json, std::string_view text);

}  // namespace assertcat
