// Filling fresh memory is mostly page faults. Many systems give huge pages only on request, so a
// job that has proved large asks for them, which saves about a seventh of its time. A small job
// would only lose by clearing them. Sanitizer builds keep their own allocator.
#include <sys/mman.h>

#include <cstddef>
#include <memory>

#include <llvm/Support/MemAlloc.h>

namespace {

constexpr size_t kHugePage = size_t{2} << 20;
constexpr size_t kBytesBetweenRequests = 2 * kHugePage;
constexpr size_t kHeapAhead = 8 * kHugePage;  // as far as main() has the heap grow at once

// It is only a hint, and may fail.
void ask_for_huge_pages(void* start, size_t size) {
  if (std::align(kHugePage, kHugePage, start, size) != nullptr) {
    madvise(start, size - size % kHugePage, MADV_HUGEPAGE);
  }
}

}  // namespace

// NOLINTNEXTLINE(misc-new-delete-overloads): the usual operator delete calls free()
void* operator new(size_t size) {
  thread_local size_t since_request = 0;
  void* const block = llvm::safe_malloc(size);
  if (size >= kHugePage) {
    ask_for_huge_pages(block, size);  // it has a mapping of its own
    return block;
  }
  since_request += size;
  if (since_request >= kBytesBetweenRequests) {
    since_request = 0;
    ask_for_huge_pages(block, kHeapAhead);
  }
  return block;
}
