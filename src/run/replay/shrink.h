// Looks for the fewest and shortest faults that still bring a failure back. It has no clock and
// runs nothing itself.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "run/plan/settings.h"

namespace assertcat::run {

using Faults = std::vector<TimedFault>;

struct Tally {
  size_t tries = 0;
  size_t failures = 0;
  size_t last_failure = 0;  // which of all the search's tries, from 0
};

struct Round {
  std::vector<bool> failed;   // for each candidate
  bool is_cut_short = false;  // then only its failures count, and the search ends
};

struct Search {
  Faults faults;
  Seconds failure_time = kNever;  // on the clock of the faults
  size_t width = 1;               // how many candidates a round may have
  std::function<Round(std::span<const Faults>)> try_side_by_side;
  std::function<void(const Faults&)> improved;
};

struct Shrunk {
  Faults faults;  // by their start
  Tally tally;    // of these faults; with no failure, it never came back
  size_t tries = 0;
  bool is_minimal = false;  // each of them was seen to be needed
  bool is_finished = false;
};

[[nodiscard]] Shrunk shrink(const Search& search);

}  // namespace assertcat::run
