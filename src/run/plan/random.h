// A seed must make the same choices in every build, and the standard library's distributions and
// shuffle differ between implementations. Only its engines are fixed.
#pragma once

#include <cmath>
#include <cstdint>
#include <numeric>
#include <random>
#include <vector>

namespace assertcat::run {

// Each kind of choice has its own stream, so that timing, which decides how many of one kind are
// made, cannot shift the others.
enum class Stream { kTemplate, kFirst, kDriverSet, kEnding, kDrivers, kAnytime, kFaults };

class Random {
 public:
  Random(uint64_t seed, Stream stream, uint64_t major, uint64_t minor = 0) {
    std::seed_seq words{seed, seed >> 32, static_cast<uint64_t>(stream), major, minor};
    engine_.seed(words);
  }

  size_t below(size_t count) { return engine_() % count; }
  double between(double low, double high) {
    return low + (high - low) * std::ldexp(static_cast<double>(engine_() >> 11), -53);
  }
  double exponential(double mean) { return -mean * std::log(1 - between(0, 1)); }

  // The numbers below `count`, in a random order.
  std::vector<size_t> shuffled(size_t count) {
    std::vector<size_t> order(count);
    std::iota(order.begin(), order.end(), 0);
    for (size_t i = count; i > 1; --i) std::swap(order[i - 1], order[below(i)]);
    return order;
  }

 private:
  std::mt19937_64 engine_;
};

// Draws each of `count` choices once before any comes again, so that a short run misses none.
class ShuffleBag {
 public:
  explicit ShuffleBag(size_t count) : count_(count) {}

  size_t draw(Random& random) {
    if (left_.empty()) left_ = random.shuffled(count_);
    const size_t choice = left_.back();
    left_.pop_back();
    return choice;
  }

 private:
  size_t count_;
  std::vector<size_t> left_;
};

}  // namespace assertcat::run
