#pragma once

#include <cmath>

namespace qlearn::deep {

/// The size of a typical reward: the root mean square of those so far that were not zero.
class RewardSize {
 public:
  /// The guess stands until the first reward. By default it is so small that whatever is learned
  /// before then counts for nothing afterwards.
  explicit RewardSize(double guess = 0x1p-60) : mean_square_(guess * guess) {}

  void add(double reward) {
    if (reward == 0) return;
    const double share = 1 / ++count_;
    mean_square_ = (1 - share) * mean_square_ + share * reward * reward;
  }
  float value() const { return static_cast<float>(std::sqrt(mean_square_)); }

 private:
  double count_ = 0, mean_square_;
};

}  // namespace qlearn::deep
