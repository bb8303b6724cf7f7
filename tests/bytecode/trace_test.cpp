#include "languages/bytecode/trace.h"

#include <map>
#include <random>
#include <set>
#include <tuple>

#include <gmock/gmock.h>

#include "languages/bytecode/reader.h"

namespace assertcat::bytecode {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

Step text(uint32_t number) {
  return {.action = Action::kConstant, .constant = Constant::Type::kText, .operand = number};
}
Step unknown() { return {.pushes = 1}; }
Step load(uint32_t local) { return {.action = Action::kLoad, .pushes = 1, .operand = local}; }
Step store(uint32_t local) { return {.action = Action::kStore, .pops = 1, .operand = local}; }
Step call(uint32_t pops) { return {.action = Action::kCall, .may_throw = true, .pops = pops}; }
Step stop() { return {.falls_through = false}; }

// Each step's offset is its index.
std::vector<Call> trace(Code code) {
  for (uint32_t i = 0; i < code.steps.size(); ++i) code.steps[i].offset = i;
  Budget budget(0);
  return trace_calls(code, [](uint32_t) { return true; }, budget);
}

std::set<uint32_t> numbers(const Value& value) {
  std::set<uint32_t> all;
  for (const Constant constant : value.constants) all.insert(constant.value);
  return all;
}

TEST(Trace, FollowsSlotsThatAreCopiedAndSwapped) {
  const Step copy_two_below_three{.action = Action::kDuplicate, .pops = 3, .pushes = 2};
  const Step swap{.action = Action::kSwap, .pops = 2};
  const auto calls =
      trace({{text(1), text(2), text(3), copy_two_below_three, swap, call(5), stop()}});
  std::vector<uint32_t> arguments;
  for (const Value& value : calls.at(0).arguments) arguments.push_back(value.constants.at(0).value);
  EXPECT_THAT(arguments, ElementsAre(2, 3, 1, 3, 2));
}

TEST(Trace, SkipsCallsThatNoPathReaches) {
  EXPECT_THAT(trace({{stop(), text(1), call(1), stop()}}), IsEmpty());
}

TEST(Trace, EntersAHandlerOfStepsThatCannotThrow) {
  const auto calls = trace({.steps = {Step(), stop(), text(1), call(1), stop()},
                            .handlers = {{.start = 0, .end = 1, .target = 2}}});
  EXPECT_THAT(numbers(calls.at(0).arguments.at(0)), ElementsAre(1));
}

TEST(Trace, RefusesInvalidCode) {
  EXPECT_THROW(trace({}), Unreadable);
  EXPECT_THROW(trace({{call(1), stop()}}), Unreadable);
  EXPECT_THROW(trace({{text(1)}}), Unreadable);
  EXPECT_THROW(trace({{stop()}, {{0, 5}}}), Unreadable);
  EXPECT_THROW(trace({{text(1), stop()}, {{1, 0}}}), Unreadable);
}

TEST(Trace, RefusesAMethodThatTakesTooLong) {
  Code code;
  for (uint32_t local = 0; local < 10'000; ++local) {
    code.steps.insert(code.steps.end(), {load(local), store(local)});
    code.jumps.push_back({2 * local + 1, 2 * local + 2});
  }
  code.steps.push_back(stop());
  EXPECT_THAT([&] { trace(code); }, ThrowsMessage<Unreadable>(HasSubstr("limit of 50 million")));
}

constexpr uint32_t kLocals = 3;
constexpr uint32_t kAnything = 0;

// Statements of two steps each, with jumps between them.
Code random_code(std::mt19937& random) {
  constexpr uint32_t kStatements = 14;
  Code code;
  for (uint32_t i = 0; i < kStatements; ++i) {
    const uint32_t choice = random() % 10;
    const auto local = [&] { return random() % kLocals; };
    if (i < kLocals) {
      code.steps.insert(code.steps.end(), {text(1 + i), store(i)});
      continue;
    }
    code.steps.push_back(choice == 0 ? unknown() : choice < 4 ? text(1 + i) : load(local()));
    code.steps.push_back(choice < 7 ? store(local()) : call(1));
    if (random() % 3 != 0) continue;
    code.jumps.push_back({2 * i + 1, 2 * static_cast<uint32_t>(random() % kStatements)});
    code.steps.back().falls_through = random() % 4 != 0;
  }
  code.steps.push_back(stop());
  return code;
}

// Runs every path, and gives what each call gets on any of them.
std::map<uint32_t, std::set<uint32_t>> run_all_paths(const Code& code) {
  using State = std::tuple<uint32_t, std::array<uint32_t, kLocals>>;
  std::map<uint32_t, std::set<uint32_t>> passed;
  std::set<State> seen;
  for (std::vector<State> pending(1); !pending.empty();) {
    auto [offset, locals] = pending.back();
    pending.pop_back();
    if (offset + 1 == code.steps.size() || !seen.emplace(offset, locals).second) continue;
    const Step& from = code.steps[offset];
    const Step& to = code.steps[offset + 1];
    const uint32_t value = from.action == Action::kLoad ? locals[from.operand] : from.operand;
    if (to.action == Action::kStore) locals[to.operand] = value;
    if (to.action == Action::kCall) passed[offset + 1].insert(value);
    if (to.falls_through) pending.emplace_back(offset + 2, locals);
    for (const Jump& jump : code.jumps) {
      if (jump.from == offset + 1) pending.emplace_back(jump.to, locals);
    }
  }
  for (auto& [offset, values] : passed) {
    if (values.contains(kAnything)) values.clear();
  }
  return passed;
}

TEST(Trace, GivesExactlyWhatRunningEveryPathGives) {
  for (unsigned seed = 0; seed < 2000; ++seed) {
    std::mt19937 random(seed);
    const Code code = random_code(random);
    std::map<uint32_t, std::set<uint32_t>> traced;
    for (const Call& found : trace(code)) traced[found.offset] = numbers(found.arguments.at(0));
    ASSERT_EQ(traced, run_all_paths(code)) << "seed " << seed;
  }
}

}  // namespace
}  // namespace assertcat::bytecode
