#pragma once

#include <optional>

#include "nn/adam.hpp"
#include "nn/dueling.hpp"
#include "nn/mlp.hpp"
#include "nn/noise.hpp"

namespace qlearn::nn {

/// A network under training. Whatever its parameters are, it shows itself as a plain network and
/// takes a plain network's gradient, so nothing else needs to know of dueling heads or noise.
///
/// Its outputs are measured in a `unit` that may change at any time. The last layer moves in
/// proportion, so learning takes the same course in any unit, and a change disturbs no output.
class Trainee {
 public:
  struct Options {
    double learning_rate;
    float clip_norm = 0;  ///< 0 means never.
    bool dueling = false;
    std::optional<Random> noise;
  };

  Trainee(const Ops& ops, Mlp start, const Options& options);

  /// The network with no noise in it.
  const Mlp& mean() const { return mean_; }
  /// The network with new noise in it, if it is noisy. It lasts until the next draw or step.
  const Mlp& draw(float unit);
  /// Moves down the gradient of the network that was drawn last.
  void step(Mlp& gradient, float unit);

  /// Takes over a network of the same architecture.
  void start_from(const Mlp& network);
  void keep(Archive& archive);

 private:
  /// The factor that brings the gradient's length down to the limit.
  float clipping(Mlp& gradient, float unit) const;

  const Ops& ops_;
  float clip_norm_;
  Mlp mean_;
  std::optional<Dueling> dueling_;
  std::optional<Noise> noise_;
  Adam body_adam_, head_adam_, noise_adam_;
};

}  // namespace qlearn::nn
