#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "nn/array.hpp"
#include "nn/backend.hpp"

namespace qlearn::nn {

/// Takes a batch through a network and its gradient back, and owns the memory for that.
/// One pass serves any number of networks of its architecture in turn, and so stays in the cache.
class Pass {
 public:
  /// Only a pass that `learns` can go backward.
  Pass(const Backend& backend, const Architecture& architecture, int batch, bool learns = true);

  /// An upper bound on the floats that a pass holds.
  static std::size_t floats(const Architecture& architecture, int batch);

  /// Where a batch of numbers goes before `forward`, which leaves it as it is.
  Matrix input() { return features(0); }
  /// What takes in a batch of images.
  Convolutions& torso() { return *torso_; }

  /// The outputs, which last until the next `forward`.
  Matrix forward(const Network& network);
  /// The same into the caller's memory, where they last longer.
  void forward(const Network& network, Matrix outputs);
  /// Call it after `forward`, once the outputs have been replaced by the loss's gradient.
  void backward(const Network& network, Network& gradient);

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
  std::unique_ptr<Convolutions> torso_;
  std::vector<std::unique_ptr<Dense>> layers_;
  std::vector<Buffer> activations_;
  std::vector<Normalized> normalized_;  ///< For each hidden layer, or empty.
};

}  // namespace qlearn::nn
