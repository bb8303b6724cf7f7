#include "report/judge/assertions.h"

#include <algorithm>

#include <fmt/core.h>
#include <llvm/ADT/DenseMap.h>

#include "languages/registry.h"
#include "support/text.h"

namespace assertcat::report {
namespace {

uint64_t hits_of(const KindTally& tally) { return tally.true_hits.count + tally.false_hits.count; }

bool passes(const KindTally& tally) {
  if (hits_of(tally) == 0) return !tally.must_hit;
  if (tally.kind == Kind::kSometimes) return tally.true_hits.count > 0;
  return !is_violation(tally.kind, /*condition=*/tally.false_hits.count == 0);
}

std::string reason_for(const KindTally& tally) {
  if (hits_of(tally) == 0) return "never reached";
  const std::string hits = counted(hits_of(tally), "logged hit");
  if (tally.kind == Kind::kReachable || tally.kind == Kind::kUnreachable) {
    return fmt::format("reached, with {}", hits);
  }
  if (passes(tally)) return fmt::format("true in {} of {}", tally.true_hits.count, hits);
  if (tally.kind == Kind::kSometimes) return fmt::format("reached but never true, in {}", hits);
  return fmt::format("false in {} of {}", tally.false_hits.count, hits);
}

const Sightings& example_of(const KindTally& tally) {
  const Sightings& preferred = passes(tally) ? tally.true_hits : tally.false_hits;
  const Sightings& other = passes(tally) ? tally.false_hits : tally.true_hits;
  return preferred.count > 0 ? preferred : other;
}

// A C++ program declares all that was linked into it. `register` and the Python SDK only repeat
// the manifest, with its place.
bool is_missing_from_program(const Declaration& declaration, std::span<const KindTally> kinds) {
  const Language* language = language_by_name(declaration.location.file);
  if (language == nullptr || language->declarer != Language::Declarer::kProgram) return false;
  if (declaration.location.file.ends_with(".h")) return false;  // it may be C, which declares none
  return std::ranges::none_of(kinds, [&](const KindTally& tally) {
    return tally.declared_with_signature ||
           (tally.declarations.count > 0 &&
            tally.declarations.place().location.file != declaration.location.file);
  });
}

// The Python and Go SDKs, which log no column, give a hit its own line but the file of the first
// record with its message. Gives that record if the two may not belong together.
const Sightings* origin_of_file(const Sightings& hit, const Location& logged,
                                std::span<const KindTally> kinds) {
  if (logged.column != 0) return nullptr;
  const Sightings* origin = &hit;
  for (const KindTally& tally : kinds) {
    for (const Sightings* other : {&tally.false_hits, &tally.true_hits, &tally.declarations}) {
      if (other->count == 0 || other->first > origin->first) continue;
      if (other->location == hit.location || other->place().location.file == logged.file) {
        origin = other;
      }
    }
  }
  if (origin->location == hit.location) return nullptr;
  return origin->place().location.line != logged.line ? origin : nullptr;
}

// Without a `declaration`, which is the manifest's, `kinds` is not empty.
Property judge(std::string_view message, const Declaration* declaration, KindTallies& kinds,
               std::span<const Log> logs) {
  Property property{.message = std::string(message), .is_declared = declaration != nullptr};
  if (declaration != nullptr) {
    tally_of(kinds, declaration->kind).must_hit |= declaration->must_hit();
  }
  for (const KindTally& tally : kinds) {
    property.true_hits += tally.true_hits.count;
    property.false_hits += tally.false_hits.count;
    property.is_declared |= tally.declarations.count > 0;
  }
  // The kind that decides: one that was hit if any was, a failing one if any fails, and one
  // that a hit violated before one that lacks a hit.
  const KindTally& decisive = *std::ranges::min_element(kinds, {}, [&](const KindTally& tally) {
    const bool is_manifests = declaration != nullptr && declaration->kind == tally.kind;
    return std::tuple(hits_of(tally) == 0, passes(tally),
                      !passes(tally) && tally.kind == Kind::kSometimes, !is_manifests, tally.kind);
  });
  property.kind = decisive.kind;
  property.passed = passes(decisive);
  property.reason = reason_for(decisive);
  if (!property.passed && property.hits() == 0 && declaration != nullptr &&
      is_missing_from_program(*declaration, kinds)) {
    property.reason +=
        ", and the program did not declare it: its code is not linked in, or that program never "
        "ran";
  }
  if (kinds.size() > 1) property.reason += "; assertions of another kind share this message";

  // A hit names the very site that failed; a declaration only the first with this message.
  const Sightings& example = example_of(decisive);
  property.place = example.place();
  const Location& logged = property.place.location;
  if (logged.file.empty()) {
    property.place = declaration != nullptr ? Place{declaration->location, declaration->function}
                                            : decisive.declarations.place();
  } else if (const Sightings* origin = origin_of_file(example, logged, kinds)) {
    property.reason += fmt::format("; the hit was in {}, at line {} of this or another file",
                                   property.place.function, logged.line);
    property.place = origin->place();
  } else if (declaration != nullptr && logs[example.first.log].is_of_run &&
             logged.line == declaration->location.line &&
             logged.file.ends_with('/' + declaration->location.file)) {
    // The same site, by the name that the run's other places have.
    property.place.location.file = declaration->location.file;
  }
  if (example.count > 0) {
    property.example = {.condition = &example == &decisive.true_hits,
                        .details = std::string(example.details),
                        .origin = logs.size() > 1 ? to_string(example.first, logs) : ""};
    if (!property.passed && decisive.kind != Kind::kSometimes) {
      property.repeat = logs[example.first.log].repeat;
    }
  }
  return property;
}

}  // namespace

std::vector<Property> judge_assertions(Tally& tally, const Sources& sources,
                                       const Workers& workers) {
  llvm::DenseMap<llvm::StringRef, const Declaration*> declared(sources.declarations.size());
  for (const Declaration& declaration : sources.declarations) {
    declared.try_emplace(declaration.message, &declaration);
    tally.find(declaration.message);
  }
  std::vector<size_t> starts = {0};
  for (const auto& shard : tally.shards) starts.push_back(starts.back() + shard->messages.size());
  constexpr size_t kRoomForOtherJudges = 256;
  std::vector<Property> properties;
  properties.reserve(starts.back() + kRoomForOtherJudges);
  properties.resize(starts.back());
  workers.for_each("Judging", tally.shards.size(), [&](size_t item, unsigned /*worker*/) {
    size_t next = starts[item];
    for (auto& [message, kinds] : tally.shards[item]->messages) {
      properties[next++] = judge(message, declared.lookup(message), kinds, sources.logs);
    }
    tally.shards[item].reset();
  });
  return properties;
}

}  // namespace assertcat::report
