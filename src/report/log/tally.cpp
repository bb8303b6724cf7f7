#include "report/log/tally.h"

#include <algorithm>

#include "report/log/json_cursor.h"
#include "support/text.h"

namespace assertcat::report {
namespace {

std::string clipped(std::string_view details) {
  if (details == "null" || details == "{}") return "";
  if (details.size() <= kMaxDetailsBytes) return valid_utf8(details);
  return valid_utf8(details.substr(0, kMaxDetailsBytes)) + "…";
}

// True the first time.
bool note(Sightings& sightings, Position position) {
  if (sightings.count++ > 0) return false;
  sightings.first = position;
  return true;
}

// C++ gives a function's signature, and Rust its path. A manifest has only its name.
bool names_function_in_full(std::string_view location) {
  return contains(location, "(") ||
         (contains(location, "::") && contains(place_at(location).function, "::"));
}

// Nearly every message is plain ASCII, and is looked up without a copy. That gains about 5% on the
// benchmark's 1 GB.
std::pair<Shard&, KindTallies&> find_message(Tally& tally, std::string_view message) {
  unsigned char unusual = 0;
  for (const char c : message) unusual |= (c & 0x80) | static_cast<int>(c == '\\');
  if (unusual != 0 || message[0] != '"') return tally.find(text_of(message));
  return tally.find(message.substr(1, message.size() - 2));
}

void add_record(Tally& tally, const Record& record, Position position) {
  if (record.type != Record::Type::kUserEvent) ++tally.logs[position.log].sdk_records;
  if (record.type == Record::Type::kSdkComplaint && note(tally.complaints, position)) {
    tally.first_complaint = clipped(record.details);
  }
  if (record.type != Record::Type::kAssertion) return;
  const auto [shard, kinds] = find_message(tally, record.message);
  KindTally& kind = tally_of(kinds, record.kind);
  kind.must_hit |= record.must_hit;
  kind.declared_with_signature |= !record.hit && names_function_in_full(record.location);
  Sightings& hits = record.condition ? kind.true_hits : kind.false_hits;
  Sightings& sightings = record.hit ? hits : kind.declarations;
  if (!note(sightings, position)) return;
  llvm::BumpPtrAllocator& texts = shard.texts.front();
  sightings.location = record.location == kind.declarations.location
                           ? kind.declarations.location
                           : std::string_view(llvm::StringRef(record.location).copy(texts));
  if (record.hit) sightings.details = llvm::StringRef(clipped(record.details)).copy(texts);
}

}  // namespace

KindTally& tally_of(KindTallies& kinds, Kind kind) {
  const auto found = std::ranges::find(kinds, kind, &KindTally::kind);
  return found != kinds.end() ? *found : kinds.emplace_back(KindTally{.kind = kind});
}

void Sightings::merge(const Sightings& other) {
  const uint64_t total = count + other.count;
  if (other.count > 0 && (count == 0 || other.first < first)) *this = other;
  count = total;
}

void Shard::merge(Shard& other) {
  for (const auto& [message, kinds] : other.messages) {
    for (const KindTally& theirs : kinds) {
      KindTally& ours = tally_of(messages[message], theirs.kind);
      ours.must_hit |= theirs.must_hit;
      ours.declared_with_signature |= theirs.declared_with_signature;
      ours.declarations.merge(theirs.declarations);
      ours.true_hits.merge(theirs.true_hits);
      ours.false_hits.merge(theirs.false_hits);
    }
  }
  std::ranges::move(other.texts, std::back_inserter(texts));
}

Tally::Tally(size_t log_count) : logs(log_count) {
  for (std::unique_ptr<Shard>& shard : shards) shard = std::make_unique<Shard>();
}

std::pair<Shard&, KindTallies&> Tally::find(std::string_view message) {
  const uint32_t hash = llvm::StringMapImpl::hash(message);
  // The map uses the low bits.
  Shard& shard = *shards[(hash >> 24) % shards.size()];
  return {shard, shard.messages.try_emplace_with_hash(message, hash).first->second};
}

void Tally::add(const Chunk& chunk) {
  Position position = chunk.start;
  LogTally& log = logs[position.log];
  if (chunk.is_overlong) {
    note(log.overlong, position);
    if (is_part_of_assertion(chunk.text)) note(log.malformed_assertions, position);
    return;
  }
  for (std::string_view rest = chunk.text; !rest.empty(); ++position.line) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(rest.size(), line.size() + 1));
    bool has_record = false;
    bool is_torn = false;
    Sightings* lost = nullptr;
    read_records(
        line,
        [&](const Record& record) {
          has_record = true;
          add_record(*this, record, position);
        },
        [&](std::string_view part) {
          is_torn = true;
          if (!is_part_of_assertion(part) || lost == &log.malformed_assertions) return;
          lost = is_cut_off(part) ? &log.cut_assertions : &log.malformed_assertions;
        });
    if (is_torn) note(log.torn, position);
    if (lost != nullptr) note(*lost, position);
    if (!is_torn && !has_record) ++blank_lines;
  }
}

void Tally::merge(Tally other, const Workers& workers) {
  workers.for_each("Adding up", shards.size(), [&](size_t item, unsigned /*worker*/) {
    shards[item]->merge(*other.shards[item]);
    other.shards[item].reset();
  });
  for (size_t i = 0; i < logs.size(); ++i) {
    logs[i].sdk_records += other.logs[i].sdk_records;
    logs[i].torn.merge(other.logs[i].torn);
    logs[i].overlong.merge(other.logs[i].overlong);
    logs[i].cut_assertions.merge(other.logs[i].cut_assertions);
    logs[i].malformed_assertions.merge(other.logs[i].malformed_assertions);
  }
  complaints.merge(other.complaints);
  if (other.complaints.count > 0 && complaints.first == other.complaints.first) {
    first_complaint = std::move(other.first_complaint);
  }
  blank_lines += other.blank_lines;
}

Tally tally_logs(std::span<const std::string> paths, const Workers& workers) {
  // Reading is serial and keeps only about this many threads busy; each costs a tally.
  constexpr unsigned kMaxThreads = 8;
  ChunkReader reader(paths);
  std::deque<Tally> tallies;
  while (tallies.size() < std::min(workers.jobs(), kMaxThreads)) tallies.emplace_back(paths.size());
  workers.for_each("Reading logs", tallies.size(), [&](size_t item, unsigned /*worker*/) {
    std::string buffer;
    for (Chunk chunk; reader.next(buffer, chunk);) tallies[item].add(chunk);
  });
  for (size_t i = 1; i < tallies.size(); ++i) tallies[0].merge(std::move(tallies[i]), workers);
  return std::move(tallies[0]);
}

}  // namespace assertcat::report
