// The Python front end's limits, as docs/limits.md states them.
#pragma once

#include <cstddef>

namespace assertcat::python {

inline constexpr size_t kMaxFileBytes = size_t{64} << 20;
// Python's own.
inline constexpr size_t kMaxIndentLevels = 100;
inline constexpr size_t kMaxBracketDepth = 200;
// Of one statement that has to be parsed, without its strings, comments and spaces. The grammar
// needs up to 250 bytes of memory for each.
inline constexpr size_t kMaxStatementBytes = size_t{1} << 20;
inline constexpr int kMaxExpressionDepth = 4000;

inline constexpr size_t kMaxMessagesPerCall = 1000;
inline constexpr size_t kMaxFoldedBytes = size_t{64} << 10;
// Python's default recursion limit: a longer chain could not run.
inline constexpr size_t kMaxWrapperDepth = 1000;
// Of calls that lead to one assertion through wrappers that call wrappers.
inline constexpr size_t kMaxPathsPerCaller = 1000;
inline constexpr size_t kMaxEvaluationSteps = 1'000'000;

}  // namespace assertcat::python
