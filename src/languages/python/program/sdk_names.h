// How the Python SDK is named in source code.
#pragma once

#include <string_view>

#include <llvm/ADT/STLFunctionalExtras.h>

namespace assertcat::python {

inline constexpr std::string_view kSdkPackage = "antithesis";
inline constexpr std::string_view kAssertionsModule = "antithesis.assertions";
inline constexpr std::string_view kLifecycleModule = "antithesis.lifecycle";
inline constexpr std::string_view kRawAssertion = "assert_raw";
inline constexpr std::string_view kSetupComplete = "setup_complete";

// True for the 15 assertions and assert_raw.
[[nodiscard]] bool is_assertion_name(std::string_view name);

// Visits each such name that stands in `text` as a whole word, in code or not.
void for_each_assertion_name(std::string_view text,
                             llvm::function_ref<void(std::string_view)> visit);

// True for the functions that import a module by its name.
[[nodiscard]] inline bool is_loader(std::string_view name) {
  return name == "import_module" || name == "__import__" || name == "importorskip";
}

}  // namespace assertcat::python
