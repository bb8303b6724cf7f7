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

void note(Sightings& sightings, Position position, const Record& record = {}) {
  if (sightings.count++ > 0) return;
  sightings.first = position;
  sightings.place = place_of(record);
  sightings.details = clipped(record.details);
}

// C++ gives a function's signature, and Rust its path. A manifest has only its name.
bool names_function_in_full(const Record& record) {
  return contains(record.location, "(") ||
         (contains(record.location, "::") && contains(place_of(record).function, "::"));
}

// Nearly every message is plain ASCII, and is looked up without a copy. That gains about 5% on the
// benchmark's 1 GB.
std::vector<KindTally>& kinds_of(Tally& tally, std::string_view message) {
  unsigned char unusual = 0;
  for (const char c : message) unusual |= (c & 0x80) | static_cast<int>(c == '\\');
  if (unusual != 0 || message[0] != '"') return tally.messages[text_of(message)];
  return tally.messages[message.substr(1, message.size() - 2)];
}

void add_record(Tally& tally, const Record& record, Position position) {
  if (record.type != Record::Type::kUserEvent) ++tally.logs[position.log].sdk_records;
  if (record.type == Record::Type::kSdkComplaint) note(tally.complaints, position, record);
  if (record.type != Record::Type::kAssertion) return;
  KindTally& kind = tally_of(kinds_of(tally, record.message), record.kind);
  kind.must_hit |= record.must_hit;
  kind.declared_with_signature |= !record.hit && names_function_in_full(record);
  Sightings& hits = record.condition ? kind.true_hits : kind.false_hits;
  note(record.hit ? hits : kind.declarations, position, record);
}

}  // namespace

KindTally& tally_of(std::vector<KindTally>& kinds, Kind kind) {
  const auto found = std::ranges::find(kinds, kind, &KindTally::kind);
  return found != kinds.end() ? *found : kinds.emplace_back(KindTally{.kind = kind});
}

void Sightings::merge(Sightings other) {
  const uint64_t total = count + other.count;
  if (other.count > 0 && (count == 0 || other.first < first)) *this = std::move(other);
  count = total;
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

void Tally::merge(Tally other) {
  for (auto& [message, kinds] : other.messages) {
    for (KindTally& theirs : kinds) {
      KindTally& ours = tally_of(messages[message], theirs.kind);
      ours.must_hit |= theirs.must_hit;
      ours.declared_with_signature |= theirs.declared_with_signature;
      ours.declarations.merge(std::move(theirs.declarations));
      ours.true_hits.merge(std::move(theirs.true_hits));
      ours.false_hits.merge(std::move(theirs.false_hits));
    }
  }
  for (size_t i = 0; i < logs.size(); ++i) {
    logs[i].sdk_records += other.logs[i].sdk_records;
    logs[i].torn.merge(other.logs[i].torn);
    logs[i].overlong.merge(other.logs[i].overlong);
    logs[i].cut_assertions.merge(other.logs[i].cut_assertions);
    logs[i].malformed_assertions.merge(other.logs[i].malformed_assertions);
  }
  complaints.merge(std::move(other.complaints));
  blank_lines += other.blank_lines;
}

Tally tally_logs(std::span<const std::string> paths, const Workers& workers) {
  // Reading is serial and keeps only about this many threads busy; each costs a tally.
  constexpr unsigned kMaxThreads = 8;
  ChunkReader reader(paths);
  std::vector<Tally> tallies(std::min(workers.jobs(), kMaxThreads), Tally(paths.size()));
  workers.for_each("Reading logs", tallies.size(), [&](size_t item, unsigned /*worker*/) {
    std::string buffer;
    for (Chunk chunk; reader.next(buffer, chunk);) tallies[item].add(chunk);
  });
  for (size_t i = 1; i < tallies.size(); ++i) tallies[0].merge(std::move(tallies[i]));
  return std::move(tallies[0]);
}

}  // namespace assertcat::report
