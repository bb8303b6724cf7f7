#include "languages/python/resolve/linearize.h"

#include <string>

#include <gtest/gtest.h>

namespace assertcat::python {
namespace {

// Each letter is a class, and each string the order of one base.
std::string order_after(const std::vector<std::string>& bases) {
  std::vector<llvm::ArrayRef<char>> orders;
  orders.reserve(bases.size());
  for (const std::string& base : bases) orders.emplace_back(base.data(), base.size());
  std::vector<char> result;
  return linearize(orders, result) ? std::string(result.begin(), result.end()) : "refused";
}

TEST(Linearize, PutsASharedBaseAfterAllThatDeriveFromIt) {
  EXPECT_EQ(order_after({"BA", "CA"}), "BCA");
  EXPECT_EQ(order_after({"XAB", "YA"}), "XYAB");
  EXPECT_EQ(order_after({"1ABC", "2DBE", "3DA"}), "123DABCE");
}

TEST(Linearize, RefusesWhatPythonDoes) {
  EXPECT_EQ(order_after({"XAB", "YBA"}), "refused");
  EXPECT_EQ(order_after({"A", "BA"}), "refused");
}

}  // namespace
}  // namespace assertcat::python
