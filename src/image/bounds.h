// What an image may hold. docs/images.md states these limits.
#pragma once

#include <cstddef>
#include <cstdint>

namespace assertcat::image {

inline constexpr uint64_t kMiB = uint64_t{1} << 20;
inline constexpr uint64_t kGiB = uint64_t{1} << 30;

inline constexpr size_t kMaxMembers = 100'000;  // of the archive itself
inline constexpr uint64_t kMaxMemberBytes = 256 * kGiB;
inline constexpr uint64_t kMaxDocumentBytes = 8 * kMiB;
inline constexpr uint64_t kMaxBytesOfAllDocuments = 128 * kMiB;
inline constexpr size_t kMaxManifests = 1000;

inline constexpr size_t kMaxEntries = 3'000'000;
inline constexpr size_t kMaxPathBytes = 4096;  // as in Linux
inline constexpr uint64_t kMaxBytesOfAllPaths = 512 * kMiB;

// A layer may expand to the greater of these two. gzip cannot reach the ratio.
inline constexpr uint64_t kMaxExpandedBytes = 16 * kGiB;
inline constexpr uint64_t kMaxExpansionRatio = 2000;

}  // namespace assertcat::image
