// Limits on what one scanned file may cost, so that a small file cannot take long or fill memory.
#pragma once

#include <atomic>
#include <cstdint>
#include <stdexcept>

namespace assertcat::bytecode {

inline constexpr uint64_t kMiB = uint64_t{1} << 20;

// Refuses the whole file. A sum does not depend on the order of its parts, so threads that share a
// budget cannot change whether it is passed.
class OverBudget : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Any thread may spend.
class Budget {
 public:
  explicit Budget(uint64_t file_size);

  void spend_on_expansion(uint64_t bytes) { spend(expansion_, bytes); }
  void spend_on_results(uint64_t bytes) { spend(results_, bytes); }
  void spend_on_analysis(uint64_t steps) { spend(analysis_, steps); }

 private:
  struct Account {
    uint64_t limit;
    std::atomic<uint64_t> spent = 0;
  };

  void spend(Account& account, uint64_t amount);

  Account expansion_, results_, analysis_;
};

}  // namespace assertcat::bytecode
