#include "report/judge/assertions.h"

#include <algorithm>

#include <fmt/core.h>
#include <llvm/ADT/DenseSet.h>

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
    const Location& logged = tally.declarations.place.location;
    return tally.declared_with_signature ||
           (tally.declarations.count > 0 && logged.file != declaration.location.file);
  });
}

// The Python and Go SDKs, which log no column, give a hit its own line but the file of the first
// record with its message. Gives that record if the two may not belong together.
const Sightings* origin_of_file(const Sightings& hit, std::span<const KindTally> kinds) {
  const Location& logged = hit.place.location;
  if (logged.column != 0) return nullptr;
  const Sightings* origin = &hit;
  for (const KindTally& tally : kinds) {
    for (const Sightings* other : {&tally.false_hits, &tally.true_hits, &tally.declarations}) {
      const bool has_that_file = other->count > 0 && other->place.location.file == logged.file;
      if (has_that_file && other->first <= origin->first) origin = other;
    }
  }
  return origin->place.location.line != logged.line ? origin : nullptr;
}

// Without a `declaration`, which is the manifest's, `kinds` is not empty.
Property judge(std::string_view message, const Declaration* declaration,
               std::vector<KindTally> kinds, std::span<const Log> logs) {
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
  property.place = example.place;
  if (property.place.location.file.empty()) {
    property.place = declaration != nullptr ? Place{declaration->location, declaration->function}
                                            : decisive.declarations.place;
  } else if (const Sightings* origin = origin_of_file(example, kinds)) {
    property.place = origin->place;
    property.reason += fmt::format("; the hit was in {}, at line {} of this or another file",
                                   example.place.function, example.place.location.line);
  } else if (declaration != nullptr && logs[example.first.log].is_of_run &&
             example.place.location.line == declaration->location.line &&
             example.place.location.file.ends_with('/' + declaration->location.file)) {
    // The same site, by the name that the run's other places have.
    property.place.location.file = declaration->location.file;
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

}  // namespace

std::vector<Property> judge_assertions(const Tally& tally, const Sources& sources) {
  std::vector<Property> properties;
  properties.reserve(std::max<size_t>(tally.messages.size(), sources.declarations.size()));
  llvm::DenseSet<llvm::StringRef> declared;
  for (const Declaration& declaration : sources.declarations) {
    const std::string& message = declaration.message;
    if (!declared.insert(message).second) continue;
    properties.push_back(
        judge(message, &declaration, tally.messages.lookup(message), sources.logs));
  }
  for (const auto& [message, kinds] : tally.messages) {
    if (!declared.contains(message))
      properties.push_back(judge(message, nullptr, kinds, sources.logs));
  }
  return properties;
}

}  // namespace assertcat::report
