#pragma once

#include <cstdint>

namespace qlearn {

/// A fast random stream whose whole state is one word: a counter, scrambled by one wide multiply.
class Random {
 public:
  explicit Random(std::uint64_t seed = 0) : counter_(seed) { counter_ = bits(); }

  std::uint64_t bits() {
    counter_ += 0xa0761d6478bd642fU;
    const auto product = static_cast<__uint128_t>(counter_) * (counter_ ^ 0xe7037ed1a0b428dbU);
    return static_cast<std::uint64_t>(product >> 64U) ^ static_cast<std::uint64_t>(product);
  }

  /// A whole number in [0, count).
  std::uint64_t below(std::uint64_t count) {
    return static_cast<std::uint64_t>((static_cast<__uint128_t>(bits()) * count) >> 64U);
  }

  /// A number in [low, high).
  double uniform(double low = 0, double high = 1) {
    return low + (high - low) * (static_cast<double>(bits() >> 11U) * 0x1p-53);
  }

 private:
  std::uint64_t counter_;
};

}  // namespace qlearn
