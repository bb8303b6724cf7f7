// How the Python SDK is named in source code.
#pragma once

#include <array>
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

// The functions that import a module by its name, and then `sys.modules`.
inline constexpr std::array<std::string_view, 4> kLoadingNames = {"import_module", "__import__",
                                                                  "importorskip", "modules"};

[[nodiscard]] inline bool is_loader(std::string_view name) {
  return name == kLoadingNames[0] || name == kLoadingNames[1] || name == kLoadingNames[2];
}

}  // namespace assertcat::python
