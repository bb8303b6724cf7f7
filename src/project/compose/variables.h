// Compose's `${NAME:-default}`, and the env files that give it values. Both throw Fault.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <llvm/ADT/STLFunctionalExtras.h>

#include "project/compose/model.h"

namespace assertcat::compose {

// Null for an unset variable.
using Lookup = llvm::function_ref<const Value*(std::string_view name)>;

// Bounds the text that one system may grow to.
class Budget {
 public:
  void spend(size_t bytes, const Location& location);

 private:
  size_t spent_ = 0;
};

struct Interpolator {
  Lookup lookup;
  Budget& budget;
  std::vector<UnsetVariable>& unset;

  [[nodiscard]] Value interpolate(std::string_view text, const Location& location) const;

  // Adds to `values`, which also serve where `lookup` has nothing.
  void read_env_file(const EnvFile& file, std::string_view text, Values& values) const;
};

}  // namespace assertcat::compose
