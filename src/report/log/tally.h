// What logs say, added up. Its size follows the number of properties, not of lines, and merging
// keeps whatever came first in the logs, so the split among threads leaves no trace.
#pragma once

#include <array>
#include <deque>
#include <memory>
#include <vector>

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Support/Allocator.h>

#include "report/log/chunk_reader.h"
#include "report/log/record.h"
#include "support/workers.h"

namespace assertcat::report {

inline constexpr size_t kMaxDetailsBytes = 4096;

// How often something was seen, and the first time.
struct Sightings {
  uint64_t count = 0;
  Position first;
  std::string_view location, details;  // JSON, which the tally keeps; details may be cut short

  [[nodiscard]] Place place() const { return place_at(location); }
  void merge(const Sightings& other);
};

// The records of one message and one kind.
struct KindTally {
  Kind kind = Kind::kAlways;
  Sightings declarations, true_hits, false_hits;
  bool must_hit = false;                 // by any of its records
  bool declared_with_signature = false;  // as the C++ SDK names a function, and no manifest does
};

using KindTallies = llvm::SmallVector<KindTally, 1>;

// Adds it if it is not there.
KindTally& tally_of(KindTallies& kinds, Kind kind);

// The messages of one range of hashes. Threads merge and judge a shard each, and free it at once.
struct Shard {
  llvm::StringMap<KindTallies, llvm::BumpPtrAllocator> messages;
  std::deque<llvm::BumpPtrAllocator> texts = std::deque<llvm::BumpPtrAllocator>(1);

  void merge(Shard& other);
};

struct LogTally {
  uint64_t sdk_records = 0;
  Sightings torn, overlong;
  // Lines of either sort that hold a part of an assertion's record: just its start, or any other.
  Sightings cut_assertions, malformed_assertions;
};

struct Tally {
  std::array<std::unique_ptr<Shard>, 16> shards;
  std::vector<LogTally> logs;
  Sightings complaints;  // the SDK's own warnings and errors
  std::string first_complaint;
  uint64_t blank_lines = 0;

  explicit Tally(size_t log_count);

  // Adds the message if it is not there.
  std::pair<Shard&, KindTallies&> find(std::string_view message);
  // A thread adds its chunks in order.
  void add(const Chunk& chunk);
  void merge(Tally other, const Workers& workers);
};

// Throws Error for a log that cannot be read.
[[nodiscard]] Tally tally_logs(std::span<const std::string> paths, const Workers& workers);

}  // namespace assertcat::report
