#pragma once

#include <vector>

#include "nn/mlp.hpp"

namespace qlearn::nn {

/// Noisy layers: each weight is its mean plus a learned spread times noise. The noise is
/// factorised: the product of one draw for the weight's input and one for its output.
class Noise {
 public:
  Noise(const Ops& ops, const Architecture& architecture, Random random);

  /// Draws new noise. That of the last layer is measured in `unit`, so its spreads have none.
  void draw(float unit);
  /// The means with the present noise in them.
  const Mlp& add_to(const Mlp& means);

  Mlp& spreads() { return spreads_; }
  /// The gradient of `spreads`, given that of the network from `add_to`, whose memory it takes.
  const Mlp& gradient(const Mlp& of_network);

  void keep(Archive& archive);

 private:
  struct Draws {
    AlignedVector<float> inputs, outputs;
  };

  const Ops& ops_;
  Mlp spreads_, result_;
  std::vector<Draws> draws_;  ///< For each layer.
  Random random_;
};

}  // namespace qlearn::nn
