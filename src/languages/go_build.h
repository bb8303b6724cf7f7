// What the `go build` and `go install` commands of a Dockerfile make. The code is in go/build.
#pragma once

#include <string>
#include <vector>

#include "trees/dockerfile/plan.h"

namespace assertcat::go {

// Only what is certain is set.
struct BuiltProgram {
  const dockerfile::RanCommand* command = nullptr;
  std::string output;        // its path in the stage that built it
  bool is_named = false;     // by -o, so that the plan has an entry for it
  std::string architecture;  // GOARCH
  bool needs_loader = false;
  bool uses_sdk = false;
  bool lacks_catalog = false;
  bool has_coverage = false;
  // The instruction that would catalog it, and its own step as that must then be. Empty if the
  // instrumentor cannot serve it.
  std::string cataloging_step, building_step;
};

[[nodiscard]] std::vector<BuiltProgram> find_built_programs(const dockerfile::History& history);

// A run of the instrumentor that adds coverage, and the folder that it writes to.
struct InstrumentedCopy {
  const dockerfile::RanCommand* command = nullptr;
  std::string folder;
};

[[nodiscard]] std::vector<InstrumentedCopy> find_instrumented_copies(
    const dockerfile::History& history);

}  // namespace assertcat::go
