// The ways in which control may leave some statements.
#pragma once

#include <cstdint>

namespace assertcat::python {

enum Exit : uint8_t { kFallsThrough = 1, kContinues = 2, kBreaks = 4, kReturns = 8, kRaises = 16 };

struct Exits {
  unsigned sure = kFallsThrough;   // can happen whichever way the unproved tests go
  unsigned maybe = kFallsThrough;  // can happen if they go the right way

  // With `next` taking the place of one way out.
  [[nodiscard]] Exits then(Exits next, unsigned way = kFallsThrough) const {
    const auto join = [&](unsigned before, unsigned after) {
      return (before & way) != 0 ? (before & ~way) | after : before;
    };
    return {join(sure, next.sure), join(maybe, next.maybe)};
  }
  // Of two branches, under a test that may go either way or under an unproved one.
  [[nodiscard]] Exits either(Exits other) const { return {sure | other.sure, maybe | other.maybe}; }
  [[nodiscard]] Exits one_of(Exits other) const { return {sure & other.sure, maybe | other.maybe}; }

  bool operator==(const Exits&) const = default;
};

}  // namespace assertcat::python
