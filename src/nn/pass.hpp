#pragma once

#include <cstddef>
#include <vector>

#include "nn/mlp.hpp"

namespace qlearn::nn {

/// Takes a batch through a network and its gradient back, and owns the memory for that.
/// One pass serves any number of networks of its architecture in turn, and so stays in the cache.
class Pass {
 public:
  Pass(const Ops& ops, const Architecture& architecture, int batch);

  /// An upper bound on the floats that a pass holds.
  static std::size_t floats(const Architecture& architecture, int batch);

  /// Where the batch goes before `forward`, which leaves it as it is.
  Matrix input() { return features(0); }
  /// The outputs, which last until the next `forward`.
  Matrix forward(const Mlp& network);
  /// The same into the caller's memory, where they last longer.
  void forward(const Mlp& network, Matrix outputs);
  /// Call it after `forward`, once the outputs have been replaced by the loss's gradient.
  void backward(const Mlp& network, Mlp& gradient);

 private:
  /// What enters a layer; past the last layer, the outputs.
  Matrix features(int layer) { return activations_[layer].view().top(widths_[layer]); }
  Matrix features_and_one(int layer) { return activations_[layer].view().top(widths_[layer] + 1); }

  /// What LayerNorm keeps for the way back.
  struct Normalized {
    Buffer values, inverse_spread;
  };

  const Ops& ops_;
  std::vector<int> widths_;
  std::vector<Buffer> activations_;     ///< On the way back, each is replaced by its gradient.
  std::vector<Normalized> normalized_;  ///< For each hidden layer, or empty.
  Buffer transposed_;
};

}  // namespace qlearn::nn
