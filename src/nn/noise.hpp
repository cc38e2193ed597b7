#pragma once

#include <vector>

#include "nn/backend.hpp"

namespace qlearn::nn {

/// Noisy dense layers: each weight is its mean plus a learned spread times noise. The noise is
/// factorised: the product of one draw for the weight's input and one for its output.
class Noise {
 public:
  Noise(const Backend& backend, const Architecture& architecture, Random random);

  /// Draws new noise. That of the last layer is measured in `unit`, so its spreads have none.
  void draw(float unit);
  /// The means with the present noise in them.
  const Network& add_to(const Network& means);

  Network& spreads() { return spreads_; }
  /// The gradient of `spreads`, given that of the network from `add_to`, whose memory it takes.
  Network& gradient(const Network& of_network);

  void keep(Archive& archive);

 private:
  struct Draws {
    AlignedVector<float> inputs, outputs;
  };

  const Backend& backend_;
  const Ops& ops_;
  Network spreads_, result_;
  std::vector<Draws> draws_;  ///< For each layer.
  Random random_;
};

}  // namespace qlearn::nn
