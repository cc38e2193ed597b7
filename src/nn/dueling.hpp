#pragma once

#include "nn/array.hpp"
#include "nn/backend.hpp"

namespace qlearn::nn {

/// A dueling head: Q = V + A - mean A, so that what one action teaches of a state serves them all.
/// That is linear, so the weights of V and A fold into those of one plain layer.
class Dueling {
 public:
  /// The head that folds to this layer.
  Dueling(const Backend& backend, ConstMatrix layer)
      : ops_(backend.ops()), weights_(layer.rows, layer.columns + 1, backend), gradient_(weights_) {
    start_from(layer);
  }

  void start_from(ConstMatrix layer) { ops_.split_dueling(layer, 1, weights()); }
  /// A row for each input: its weight in each action's A, and then in V.
  Matrix weights() { return weights_.view(); }
  void fold(Matrix layer) { ops_.fold_dueling(weights(), layer); }

  /// The gradient of `weights`, given that of the folded layer.
  Matrix gradient(ConstMatrix of_layer) {
    ops_.split_dueling(of_layer, static_cast<float>(of_layer.columns), gradient_.view());
    return gradient_.view();
  }

  void keep(Archive& archive) { weights_.keep(archive, "weights"); }

 private:
  const Ops& ops_;
  Buffer weights_, gradient_;
};

}  // namespace qlearn::nn
