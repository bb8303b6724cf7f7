#pragma once

#include <algorithm>
#include <vector>

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLExtras.h>

namespace assertcat::python {

// C3 linearization: appends the classes that follow a class in its method resolution order, given
// the order of each of its bases. False if Python would refuse those bases.
template <class T>
bool linearize(std::vector<llvm::ArrayRef<T>> orders, std::vector<T>& result) {
  std::vector<T> bases;
  bases.reserve(orders.size());
  for (const llvm::ArrayRef<T> order : orders) bases.push_back(order.front());
  orders.emplace_back(bases);
  while (true) {
    std::erase_if(orders, [](llvm::ArrayRef<T> order) { return order.empty(); });
    if (orders.size() <= 1) break;
    const auto next = std::ranges::find_if(orders, [&](llvm::ArrayRef<T> order) {
      return std::ranges::none_of(orders, [&](llvm::ArrayRef<T> other) {
        return llvm::is_contained(other.drop_front(), order.front());
      });
    });
    if (next == orders.end()) return false;
    result.push_back(next->front());
    for (llvm::ArrayRef<T>& order : orders) {
      if (order.front() == result.back()) order = order.drop_front();
    }
  }
  if (!orders.empty()) llvm::append_range(result, orders.front());
  return true;
}

}  // namespace assertcat::python
