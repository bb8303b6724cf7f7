// What an image may hold. docs/limits.md states these limits.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "support/error.h"

namespace assertcat::image {

class PastLimit : public Error {
 public:
  using Error::Error;
};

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

// Images do hold gigabytes of zeros. gzip cannot reach the ratio.
[[nodiscard]] constexpr uint64_t max_expansion_of(uint64_t compressed_bytes) {
  return std::max(16 * kGiB, 2000 * compressed_bytes);
}

}  // namespace assertcat::image
