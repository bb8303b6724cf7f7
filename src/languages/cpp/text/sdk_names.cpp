#include "languages/cpp/text/sdk_names.h"

#include <array>
#include <vector>

#include <llvm/ADT/STLExtras.h>

#include "languages/cpp/cpp.h"
#include "support/text.h"
#include "trees/path.h"

namespace assertcat::cpp {
namespace {

constexpr std::string_view kCppHeader = "antithesis_sdk.h";
constexpr std::string_view kCHeader = "antithesis_sdk_c.h";

constexpr auto kCppIncludes =
    std::to_array<std::string_view>({"cstdint", "cstdio", "cstdlib", "string", "vector", "map",
                                     "source_location", "fcntl.h", "unistd.h", "sys/stat.h"});
constexpr auto kCIncludes =
    std::to_array<std::string_view>({"stdint.h", "dlfcn.h", "errno.h", "sched.h", "stddef.h",
                                     "stdio.h", "stdlib.h", "string.h", "sys/stat.h", "time.h"});

std::vector<std::string_view> list_macros(Sdk sdk) {
  std::vector<std::string_view> names;
  for (const Assertion& assertion : sdk_assertions()) {
    if (sdk == Sdk::kCpp) {
      names.push_back(kLanguage.spellings.of(assertion));
    } else if (is_in_c_sdk(assertion)) {
      names.push_back(kCLanguage.spellings.of(assertion));
    }
  }
  return names;
}

}  // namespace

std::optional<Sdk> sdk_with_header(std::string_view path) {
  const std::string_view name = file_name_of(path);
  if (name == kCppHeader) return Sdk::kCpp;
  return name == kCHeader ? std::optional(Sdk::kC) : std::nullopt;
}

bool names_sdk_header(std::string_view text) {
  return contains(text, kCppHeader) || contains(text, kCHeader);
}

std::span<const std::string_view> includes_of(Sdk sdk) {
  return sdk == Sdk::kC ? kCIncludes : kCppIncludes;
}

std::span<const std::string_view> macros_of(Sdk sdk) {
  static const std::vector<std::string_view> kCpp = list_macros(Sdk::kCpp);
  static const std::vector<std::string_view> kC = list_macros(Sdk::kC);
  return sdk == Sdk::kC ? kC : kCpp;
}

const Assertion* assertion_named(std::string_view name) {
  return (is_macro_of_c_sdk(name) ? kCLanguage : kLanguage).spellings.find(name);
}

bool is_macro_of_c_sdk(std::string_view name) {
  return llvm::is_contained(macros_of(Sdk::kC), name);
}

bool is_in_c_sdk(const Assertion& assertion) { return assertion.guidance_type().empty(); }

}  // namespace assertcat::cpp
