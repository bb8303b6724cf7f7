#include "run/plan/plan.h"

#include <algorithm>

#include <fmt/core.h>
#include <llvm/Support/xxhash.h>

#include "run/plan/random.h"

namespace assertcat::run {
namespace {

using Commands = std::vector<const TestCommand*>;

Commands with_roles(const TestTemplate& test_template, std::initializer_list<Role> roles) {
  Commands found;
  for (const TestCommand& command : test_template.commands) {
    if (std::ranges::count(roles, command.role) > 0) found.push_back(&command);
  }
  return found;
}

struct Choices {
  Commands firsts;
  std::vector<Commands> driver_sets;
  Commands endings;

  explicit Choices(const TestTemplate& from) : firsts(with_roles(from, {Role::kFirst})) {
    for (const TestCommand* singleton : with_roles(from, {Role::kSingletonDriver})) {
      driver_sets.push_back({singleton});
    }
    const Commands repeating = with_roles(from, {Role::kParallelDriver, Role::kSerialDriver});
    if (!repeating.empty()) driver_sets.push_back(repeating);
    endings = driver_sets.empty() ? with_roles(from, {Role::kFinally})
                                  : with_roles(from, {Role::kEventually, Role::kFinally});
  }
};

}  // namespace

Plan plan_timeline(std::span<const TestTemplate> templates, uint64_t seed, uint64_t number) {
  const auto in_turn = [&](const auto& options, Stream stream, uint64_t turn, uint64_t salt) {
    const size_t count = options.size();
    return &options[Random(seed, stream, turn / count, salt).shuffled(count)[turn % count]];
  };
  Plan plan{.seed = seed, .number = number};
  plan.test_template = in_turn(templates, Stream::kTemplate, number - 1, 0);
  plan.anytime = with_roles(*plan.test_template, {Role::kAnytime});

  const Choices choices(*plan.test_template);
  const auto choose = [&](const auto& options, Stream stream, auto& chosen) {
    if (options.empty()) return;
    chosen = *in_turn(options, stream, (number - 1) / templates.size(),
                      plan.test_template - templates.data());
  };
  choose(choices.firsts, Stream::kFirst, plan.first);
  choose(choices.driver_sets, Stream::kDriverSet, plan.drivers);
  choose(choices.endings, Stream::kEnding, plan.ending);
  return plan;
}

uint64_t sdk_stream(const Plan& plan, std::string_view name, uint64_t number) {
  return llvm::xxh3_64bits(fmt::format("{} {} {} {}", plan.seed, plan.number, number, name));
}

uint64_t timelines_to_cover(std::span<const TestTemplate> templates) {
  size_t turns = 1;
  for (const TestTemplate& test_template : templates) {
    const Choices choices(test_template);
    turns = std::max(
        {turns, choices.firsts.size(), choices.driver_sets.size(), choices.endings.size()});
  }
  return turns * templates.size();
}

}  // namespace assertcat::run
