#pragma once

#include <exception>
#include <string>

#include <llvm/ADT/StringRef.h>

namespace assertcat {

// Its text, without the code in brackets with which nlohmann::json starts its own.
[[nodiscard]] inline std::string json_error_text(const std::exception& error) {
  const llvm::StringRef text = error.what();
  return (text.starts_with("[json.") ? text.split("] ").second : text).str();
}

}  // namespace assertcat
