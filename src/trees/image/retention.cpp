#include "trees/image/retention.h"

#include <algorithm>

#include "source/source_text.h"

namespace assertcat::image {
namespace {

// Past these, what is kept in memory stops growing. Only a missing temporary file leads there.
constexpr uint64_t kComfortableMemory = 160 * kMiB;
constexpr uint64_t kMaxMemory = 1280 * kMiB;
constexpr uint64_t kMaxMemoryWithPrograms = 96 * kMiB;

// Of files that only a link or an #include could bring into a scan.
constexpr uint64_t kMaxInCaseFromPipe = 64 * kMiB;
constexpr uint64_t kMaxInCase = 256 << 10;
constexpr uint64_t kMaxOfAllInCase = 64 * kMiB;

bool is_text(std::string_view head) {
  const bool is_utf16 = looks_like_utf16(head);
  return is_utf16 || (head.find('\0') == std::string_view::npos &&
                      std::ranges::count_if(head, [](unsigned char c) { return c < '\t'; }) < 2);
}

bool is_compiled(std::string_view head) {
  return head.starts_with("PK\3\4") || head.starts_with("MZ") ||
         head.starts_with("\xCA\xFE\xBA\xBE");
}

}  // namespace

bool Retention::keeps(std::string_view path, std::string_view head, uint64_t size,
                      Rereadable rereadable) {
  if (keep_ == Keep::kHeads) return false;
  const uint64_t memory = scratch_->memory_used();
  if (head.starts_with("\177ELF")) {
    // Programs must not crowd out sources, so they are kept only in a file or while there is room.
    const bool has_room = memory + size < kMaxMemoryWithPrograms || scratch_->has_file();
    return has_room && memory < kMaxMemoryWithPrograms && is_likely_read_(path, head, size) &&
           (rereadable == Rereadable::kNo || keep_ == Keep::kLikelyFiles);
  }
  if (rereadable == Rereadable::kNo) {
    if (is_likely_read_(path, head, size)) return memory < kMaxMemory;
    return memory < kComfortableMemory && size <= kMaxInCaseFromPipe &&
           (is_text(head) || is_compiled(head));
  }
  if (keep_ == Keep::kOnlyFromPipe || memory >= kComfortableMemory) return false;
  return is_likely_read_(path, head, size) ||
         (size <= kMaxInCase && is_text(head) && (kept_in_case_ += size) <= kMaxOfAllInCase);
}

}  // namespace assertcat::image
