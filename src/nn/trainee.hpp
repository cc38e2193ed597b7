#pragma once

#include <optional>

#include "nn/adam.hpp"
#include "nn/dueling.hpp"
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
    /// Filters with no biases give zeros for zeros, all the way through the torso.
    bool biases_filters = true;
    std::optional<Random> noise;
  };

  Trainee(const Backend& backend, const Network& start, const Options& options);

  /// The network with no noise in it.
  const Network& mean() const { return mean_; }
  /// The network with new noise in it, if it is noisy. It lasts until the next draw or step.
  const Network& draw(float unit);
  /// Moves down the gradient of the network that was drawn last.
  void step(Network& gradient, float unit);

  /// Takes over a network of the same architecture.
  void start_from(const Network& network);
  void keep(Archive& archive);

 private:
  void drop_filter_biases(Network& gradient) const;

  const Ops& ops_;
  float clip_norm_;
  Array<float> clipping_;
  Network mean_;
  std::optional<Array<float>> no_biases_;
  std::optional<Dueling> dueling_;
  std::optional<Noise> noise_;
  /// One for each part, so that a GPU can move a part as soon as it has its gradient.
  Adam torso_adam_, hidden_adam_, head_adam_, noise_adam_;
};

}  // namespace qlearn::nn
