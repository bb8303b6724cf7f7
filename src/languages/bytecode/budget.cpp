#include "languages/bytecode/budget.h"

#include <fmt/core.h>

namespace assertcat::bytecode {

Budget::Budget(uint64_t file_size)
    : expansion_{512 * kMiB + 32 * file_size},
      results_{256 * kMiB},
      analysis_{500'000'000 + 100 * file_size} {}

void Budget::spend(Account& account, uint64_t amount) {
  if (account.spent.fetch_add(amount, std::memory_order_relaxed) + amount <= account.limit) return;
  if (&account == &expansion_) {
    throw OverBudget(fmt::format("it expands to more than the limit of {} MiB for its size",
                                 account.limit / kMiB));
  }
  if (&account == &results_) {
    throw OverBudget(
        fmt::format("its assertions take more than the limit of {} MiB", account.limit / kMiB));
  }
  throw OverBudget(
      fmt::format("following its code takes more than the limit of {} million steps for its size",
                  account.limit / 1'000'000));
}

}  // namespace assertcat::bytecode
