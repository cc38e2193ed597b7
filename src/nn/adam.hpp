#pragma once

#include <cmath>
#include <cstddef>
#include <span>

#include "nn/ops.hpp"
#include "qlearn/archive.hpp"

namespace qlearn::nn {

/// Adam, with its epsilon under the root: a step is rate * mean / sqrt(square + epsilon^2).
/// One reciprocal root then does the work of a root and a division.
class Adam {
 public:
  Adam(const Ops& ops, std::size_t size, double learning_rate)
      : ops_(ops), learning_rate_(learning_rate), mean_(size), square_(size) {}

  /// The gradient counts `scale` times, and the parameters move as if measured in `unit`.
  void step(std::span<float> parameters, std::span<const float> gradient, float scale = 1,
            float unit = 1) {
    mean_weight_ += mean_rate * (1 - mean_weight_);
    square_weight_ += square_rate * (1 - square_weight_);
    const double step_size = unit * learning_rate_ * std::sqrt(square_weight_) / mean_weight_;
    const AdamStep step{.step_size = static_cast<float>(step_size),
                        .mean_rate = mean_rate,
                        .square_rate = square_rate,
                        .epsilon_squared = static_cast<float>(epsilon * epsilon * square_weight_),
                        .gradient_scale = scale * unit};
    ops_.adam(step, gradient.data(), mean_.data(), square_.data(), parameters);
  }

  void keep(Archive& archive) {
    archive("mean", mean_);
    archive("square", square_);
    archive("mean_weight", mean_weight_);
    archive("square_weight", square_weight_);
  }

 private:
  static constexpr float mean_rate = 0.1F;
  static constexpr float square_rate = 0.001F;
  static constexpr double epsilon = 1e-5;

  const Ops& ops_;
  double learning_rate_;
  AlignedVector<float> mean_, square_;
  double mean_weight_ = 0, square_weight_ = 0;  ///< How much of each moment is not its zero start.
};

}  // namespace qlearn::nn
