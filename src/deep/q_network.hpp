#pragma once

#include <span>

#include "core/tensor.hpp"
#include "deep/encoder.hpp"
#include "nn/network.hpp"
#include "qlearn/settings.hpp"

namespace qlearn::deep {

nn::Architecture architecture_for(const Spaces& spaces, const Settings& chosen);

/// All that lies between a raw observation and its Q values.
struct QNetwork {
  /// Refuses tensors that are not a network for these spaces.
  static QNetwork from(const Spaces& spaces, const Tensors& tensors);
  /// The layout of docs/networks.md.
  Tensors tensors() const;

  /// For numbers or a state. They lie in `scratch`, of layers.scratch_size() aligned floats.
  std::span<const float> q_values(Observation observation, float* scratch) const {
    encoder.encode(observation, scratch);
    return layers.evaluate(scratch);
  }

  Encoder encoder;
  nn::Network layers;
};

}  // namespace qlearn::deep
