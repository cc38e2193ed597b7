#pragma once

#include <numeric>
#include <span>

#include "nn/matrix.hpp"
#include "qlearn/archive.hpp"

namespace qlearn::nn {

/// A dueling head: Q = V + A - mean A, so that what one action teaches of a state serves them all.
/// That is linear, so the weights of V and A fold into those of one plain layer.
class Dueling {
 public:
  /// The head that folds to this layer.
  explicit Dueling(ConstMatrix layer)
      : actions_(layer.columns), weights_(layer.rows, actions_ + 1), gradient_(weights_) {
    start_from(layer);
  }

  void start_from(ConstMatrix layer) { split(layer, weights_.view(), 1); }
  /// A row for each input: its weight in each action's A, and then in V.
  Matrix weights() { return weights_.view(); }

  void fold(Matrix layer) {
    const Matrix own = weights();
    for (int row = 0; row < layer.rows; ++row) {
      const float shared = own[row][actions_] - mean_of(own[row]);
      for (int a = 0; a < actions_; ++a) layer[row][a] = shared + own[row][a];
    }
  }

  /// The gradient of `weights`, given that of the folded layer.
  Matrix gradient(ConstMatrix of_layer) {
    split(of_layer, gradient_.view(), static_cast<float>(actions_));
    return gradient_.view();
  }

  void keep(Archive& archive) {
    archive.bytes("weights", std::as_writable_bytes(weights().values()));
  }

 private:
  float mean_of(const float* row) const {
    return std::accumulate(row, row + actions_, 0.0F) / static_cast<float>(actions_);
  }

  /// Centres each row, and puts `factor` times its mean at its end.
  void split(ConstMatrix from, Matrix to, float factor) const {
    for (int row = 0; row < from.rows; ++row) {
      const float mean = mean_of(from[row]);
      for (int a = 0; a < actions_; ++a) to[row][a] = from[row][a] - mean;
      to[row][actions_] = factor * mean;
    }
  }

  int actions_;
  Buffer weights_, gradient_;
};

}  // namespace qlearn::nn
