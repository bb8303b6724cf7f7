#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <memory>

namespace assertcat {

// For a large block that one thread is about to fill, which otherwise spends most of its time in
// page faults. It is only a hint.
inline void prefer_huge_pages(void* block, size_t size) {
  constexpr size_t kHugePage = size_t{2} << 20;
  if (std::align(kHugePage, kHugePage, block, size) != nullptr) {
    madvise(block, size - size % kHugePage, MADV_HUGEPAGE);
  }
}

}  // namespace assertcat
