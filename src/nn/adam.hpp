#pragma once

#include <cmath>
#include <cstddef>
#include <functional>
#include <span>

#include "nn/array.hpp"
#include "nn/backend.hpp"

namespace qlearn::nn {

/// Adam, with its epsilon under the root: a step is rate * mean / sqrt(square + epsilon^2).
/// One reciprocal root then does the work of a root and a division.
class Adam {
 public:
  Adam(const Backend& backend, std::size_t size, double learning_rate)
      : backend_(backend),
        ops_(backend.ops()),
        learning_rate_(learning_rate),
        mean_(size, backend),
        square_(size, backend) {}

  /// `clipping` is from `Ops::clipping`. The parameters move as if measured in `unit`.
  void step(std::span<float> parameters, std::span<const float> gradient,
            const float* clipping = nullptr, float unit = 1) {
    if (parameters.empty()) return;
    mean_weight_ += mean_rate * (1 - mean_weight_);
    square_weight_ += square_rate * (1 - square_weight_);
    const double step_size = unit * learning_rate_ * std::sqrt(square_weight_) / mean_weight_;
    const AdamStep step{.step_size = static_cast<float>(step_size),
                        .mean_rate = mean_rate,
                        .square_rate = square_rate,
                        .epsilon_squared = static_cast<float>(epsilon * epsilon * square_weight_),
                        .gradient_scale = unit,
                        .clipping = clipping};
    const auto part = [&](std::size_t begin, std::size_t end) {
      ops_.adam(step, &gradient[begin], mean_.data() + begin, square_.data() + begin,
                parameters.subspan(begin, end - begin));
    };
    backend_.share_out(parameters.size(), std::cref(part));
  }

  void keep(Archive& archive) {
    mean_.keep(archive, "mean");
    square_.keep(archive, "square");
    archive("mean_weight", mean_weight_);
    archive("square_weight", square_weight_);
  }

 private:
  static constexpr float mean_rate = 0.1F;
  static constexpr float square_rate = 0.001F;
  static constexpr double epsilon = 1e-5;

  const Backend& backend_;
  const Ops& ops_;
  double learning_rate_;
  Array<float> mean_, square_;
  double mean_weight_ = 0, square_weight_ = 0;  ///< How much of each moment is not its zero start.
};

}  // namespace qlearn::nn
