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
// Bindings of one name that are compared, where the latest cannot be told.
inline constexpr size_t kMaxAlternatives = 8;
// Steps of evaluation: for one call, and for all calls together. Each call adds to the latter.
inline constexpr size_t kMaxStepsPerCall = 1'000'000;
inline constexpr size_t kStepsForProject = 20'000'000;
inline constexpr size_t kStepsAddedByCall = 5'000;
// Levels of recursion. A file alone is read on a worker's stack; a project, on a deep one.
inline constexpr int kMaxDepthAlone = 100;
inline constexpr int kMaxDepth = 8000;

}  // namespace assertcat::python
