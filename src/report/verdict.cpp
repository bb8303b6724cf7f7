#include "report/verdict.h"

#include <algorithm>

#include <fmt/core.h>

#include "support/text.h"

namespace assertcat::report {
namespace {

uint64_t hits_of(const KindTally& tally) { return tally.true_hits.count + tally.false_hits.count; }

bool passes(const KindTally& tally) {
  if (hits_of(tally) == 0) return tally.may_be_missed || !traits_of(tally.kind).must_hit;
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

}  // namespace

std::string to_string(Position position, std::span<const Log> logs) {
  return fmt::format("{}:{}", log_name(logs[position.log].path), position.line);
}

Property judge(std::string_view message, const Declaration* declaration,
               std::vector<KindTally> kinds, std::span<const Log> logs) {
  Property property{.message = std::string(message), .is_declared = declaration != nullptr};
  if (declaration != nullptr && !std::ranges::count(kinds, declaration->kind, &KindTally::kind)) {
    kinds.push_back({.kind = declaration->kind});
  }
  for (const KindTally& tally : kinds) {
    property.true_hits += tally.true_hits.count;
    property.false_hits += tally.false_hits.count;
    property.is_declared |= tally.declarations.count > 0;
  }
  // The kind that decides: one that was hit if any was, a failing one if any fails.
  const KindTally& decisive = *std::ranges::min_element(kinds, {}, [&](const KindTally& tally) {
    const bool is_manifests = declaration != nullptr && declaration->kind == tally.kind;
    return std::tuple(hits_of(tally) == 0, passes(tally), !is_manifests, tally.kind);
  });
  property.kind = decisive.kind;
  property.passed = passes(decisive);
  property.reason = reason_for(decisive);
  if (kinds.size() > 1) property.reason += "; assertions of another kind share this message";

  // A hit names the very site that failed; a declaration only the first with this message.
  const Sightings& example = example_of(decisive);
  property.place = example.place;
  if (property.place.location.file.empty()) {
    property.place = declaration != nullptr ? Place{declaration->location, declaration->function}
                                            : decisive.declarations.place;
  }
  if (example.count > 0) {
    property.example = {.condition = &example == &decisive.true_hits,
                        .details = example.details,
                        .origin = logs.size() > 1 ? to_string(example.first, logs) : ""};
    if (!property.passed && decisive.kind != Kind::kSometimes) {
      property.repeat = logs[example.first.log].repeat;
    }
  }
  return property;
}

}  // namespace assertcat::report
