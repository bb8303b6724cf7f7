#include "audit/baseline.h"

#include <algorithm>
#include <map>
#include <random>

#include <gtest/gtest.h>

namespace assertcat::audit {
namespace {

using Properties = std::map<std::string, Kind>;

Catalog random_catalog(std::mt19937& random, size_t count) {
  Catalog catalog;
  for (size_t index = 0; index < count; ++index) {
    catalog.sites.push_back({.location = {.file = random() % 2 == 0 ? "a.py" : "b.py",
                                          .line = static_cast<int>(random() % 50)},
                             .message = "crate " + std::to_string(random() % (count * 3)),
                             .kind = random() % 2 == 0 ? Kind::kAlways : Kind::kSometimes});
  }
  catalog.normalize();
  return catalog;
}

Properties properties_of(const Catalog& catalog) {
  Properties properties;
  for (const Declaration& one : declarations_of(catalog.sites)) properties[one.message] = one.kind;
  return properties;
}

TEST(Baseline, ApplyingTheChangesGivesThePresent) {
  for (unsigned seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const size_t count = seed % 20 == 0 ? 1000 : 1 + seed;
    const Catalog before = random_catalog(random, count);
    const Facts facts{.projects = {{.catalog = random_catalog(random, count)}},
                      .baseline = declarations_of(before.sites)};
    const Changes changes = changes_since_baseline(facts);

    Properties properties = properties_of(before);
    const auto remove = [&](const Declaration& one) {
      EXPECT_EQ(properties.erase(one.message), 1);
    };
    const auto add = [&](const Declaration& one) {
      EXPECT_TRUE(properties.emplace(one.message, one.kind).second);
    };
    std::ranges::for_each(changes.removed, remove);
    std::ranges::for_each(changes.added, add);
    for (const auto* list : {&changes.reworded, &changes.changed_in_kind}) {
      for (const Change& change : *list) {
        remove(change.before);
        add(change.after);
      }
    }
    EXPECT_EQ(properties, properties_of(facts.projects[0].catalog));
  }
}

}  // namespace
}  // namespace assertcat::audit
