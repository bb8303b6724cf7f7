// toml++, set up once for all that read TOML.
#pragma once

#include <string_view>

#include <llvm/ADT/StringExtras.h>

#define TOML_ENABLE_FORMATTERS 0
// TOML 1.1, which Cargo accepts.
#define TOML_ENABLE_UNRELEASED_FEATURES 1
// Bad input such as `[#` breaks the library's assertions, which NDEBUG would make assumptions.
#define TOML_ASSERT(condition) static_assert(true)
#pragma push_macro("NDEBUG")
#undef NDEBUG
#include <toml++/toml.h>
#pragma pop_macro("NDEBUG")

namespace assertcat {

inline constexpr size_t kMaxTomlBytes = size_t{1} << 20;
// The library recurses for each part of a dotted key.
inline constexpr size_t kMaxDotsInTomlLine = 2000;

[[nodiscard]] inline bool has_too_many_dots(std::string_view toml) {
  return llvm::any_of(llvm::split(toml, '\n'),
                      [](llvm::StringRef line) { return line.count('.') > kMaxDotsInTomlLine; });
}

}  // namespace assertcat
