#pragma once

#include <array>
#include <cmath>
#include <cstdint>

namespace qlearn {

/// The half-width of a mean's 95% interval, in standard errors, from this many samples.
inline double student_t_95(std::int64_t samples) {
  constexpr std::array few{HUGE_VAL, HUGE_VAL, 12.706, 4.303, 3.182, 2.776};
  if (samples < std::ssize(few)) return few[samples];
  const double x = 1 / static_cast<double>(samples - 1);
  return 1.95996 + x * (2.37227 + x * (2.82250 + x * (2.55585 + x * 1.58953)));
}

/// A running mean, and how far it can be trusted (Welford's method).
class Mean {
 public:
  void add(double sample) {
    const double surprise = sample - mean_;
    mean_ += surprise / static_cast<double>(++count_);
    squares_ += surprise * (sample - mean_);
    sum_ += sample;
  }

  std::int64_t count() const { return count_; }
  /// The running mean is exact for equal samples, and the sum for whole ones.
  double value() const { return squares_ == 0 ? mean_ : sum_ / static_cast<double>(count_); }
  /// Infinite until there are two samples.
  double standard_error() const {
    const auto count = static_cast<double>(count_);
    return count > 1 ? std::sqrt(squares_ / (count - 1) / count) : INFINITY;
  }

 private:
  std::int64_t count_ = 0;
  double mean_ = 0, squares_ = 0, sum_ = 0;
};

}  // namespace qlearn
