#pragma once

#include <cmath>

namespace qlearn::deep {

/// The size of a typical reward: the root mean square of those so far that were not zero.
class RewardSize {
 public:
  void add(double reward) {
    if (reward != 0) mean_square_ += (reward * reward - mean_square_) / ++count_;
  }
  float value() const { return count_ == 0 ? 1 : static_cast<float>(std::sqrt(mean_square_)); }

 private:
  double count_ = 0, mean_square_ = 0;
};

}  // namespace qlearn::deep
