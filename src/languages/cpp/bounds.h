// The limits that docs/limits.md states.
#pragma once

#include <cstddef>
#include <cstdint>

namespace assertcat::cpp {

inline constexpr uint64_t kMaxFileBytes = 128U << 20;
inline constexpr uint64_t kMaxDatabaseBytes = 1U << 30;
inline constexpr int kMaxResponseFiles = 64;  // for one command
inline constexpr int kMaxIncludeDepth = 200;  // as in Clang
inline constexpr size_t kMaxInclusions = 100'000;
inline constexpr size_t kMaxTokensPerMacroCall = 1'000'000;
inline constexpr size_t kMaxMacroTokensPerUnit = 20'000'000;
// Clang's "#" takes time that is quadratic in the length of a literal.
inline constexpr size_t kMaxSpelledLiteralBytes = 64U << 10;
// Clang numbers the bytes of a unit and of its expansions in 31 bits.
inline constexpr size_t kMaxUnitBytes = 1U << 30;
inline constexpr size_t kMaxStackBytes = 2U << 20;

}  // namespace assertcat::cpp
