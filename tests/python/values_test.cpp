// The expected values are CPython's.
#include <gtest/gtest.h>

#include "languages/python/values/builtins.h"
#include "languages/python/values/formatting.h"
#include "languages/python/values/operators.h"

namespace assertcat::python {
namespace {

using enum Collection;

Value text(const char* value) { return std::string(value); }
Value tuple(std::vector<Value> items) { return make_container(kTuple, std::move(items)); }
Value builtin(std::string_view name, const std::vector<Value>& arguments) {
  return call_builtin(name, arguments, make_container(kDict, {}));
}

// As `str()` gives it, or "?" where that is unknown.
std::string shown(const Value& value) {
  const Value result = format_field(value, "", "");
  return result.text() != nullptr ? *result.text() : "?";
}

TEST(Formatting, WritesValuesAsPythonDoes) {
  EXPECT_EQ(shown(tuple({text("it's"), int64_t{-3}, 2.0, true, None{}})),
            R"(("it's", -3, 2.0, True, None))");
  EXPECT_EQ(shown(tuple({1e16})), "(1e+16,)");
  EXPECT_EQ(shown(format_field(int64_t{255}, "", "04x")), "00ff");
  EXPECT_EQ(shown(format_with_percent("%-3s|%03d%%", tuple({text("a"), int64_t{7}}))), "a  |007%");
}

TEST(Formatting, IsUnknownWhereItMightDiffer) {
  EXPECT_EQ(shown(builtin("range", {int64_t{3}})), "?");
  EXPECT_EQ(shown(make_container(kSet, {text("a"), text("b")})), "?");
  EXPECT_EQ(shown(format_field(text("é"), "", ">3")), "?");
  EXPECT_EQ(shown(format_with_percent("%s %s", text("one"))), "?");
}

TEST(Containers, ADictionaryKeepsAKeysFirstSpellingAndLastValue) {
  const Value table =
      make_container(kDict, {tuple({int64_t{1}, text("a")}), tuple({true, text("b")})});
  EXPECT_EQ(shown(tuple({table.items().begin(), table.items().end()})), "((1, 'b'),)");
  EXPECT_TRUE(subscript(table, int64_t{2}).is(Cause::kRaises));
}

TEST(Containers, AnIteratorInsideOneIsUnknown) {
  const Value pairs = builtin("zip", {text("ab"), text("cd")});
  EXPECT_EQ(shown(builtin("list", {pairs})), "[('a', 'c'), ('b', 'd')]");
  EXPECT_TRUE(tuple({pairs}).items()[0].is(Cause::kIterator));
}

TEST(Containers, ASetHasNoOrderUntilItIsSorted) {
  const Value set = make_container(kSet, {text("b"), text("a"), text("b")});
  EXPECT_EQ(shown(builtin("list", {set})), "?");
  EXPECT_EQ(shown(builtin("sorted", {set})), "['a', 'b']");
}

TEST(Operators, NameTheLimitThatTheyPass) {
  EXPECT_TRUE(apply_binary("*", text("ab"), int64_t{1} << 40).is(Cause::kTooLarge));
  EXPECT_TRUE(builtin("range", {int64_t{1001}}).is(Cause::kTooManyValues));
  EXPECT_TRUE(apply_binary("*", INT64_MAX, int64_t{2}).is(Cause::kNotEvaluated));
}

TEST(Unknowns, WhatNoCallerCanSettleOutweighsAParameter) {
  const Node parameter;
  const Unknown open{Cause::kParameter, &parameter, &parameter};
  EXPECT_TRUE(apply_binary("+", text("a"), open).as<Unknown>()->callers_may_settle());
  const Value mixed = apply_binary("+", open, Unknown{Cause::kEnvironment});
  EXPECT_FALSE(mixed.as<Unknown>()->callers_may_settle());
  EXPECT_EQ(mixed.as<Unknown>()->parameter, &parameter);
}

}  // namespace
}  // namespace assertcat::python
