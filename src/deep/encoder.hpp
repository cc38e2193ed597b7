#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "qlearn/archive.hpp"
#include "qlearn/spaces.hpp"

namespace qlearn::deep {

/// Turns observations into a network's inputs: numbers become (x - mean) * scale, pixels become
/// (x - background) * scale, and a state becomes one input for each value of each of its factors.
struct Encoder {
  /// Leaves numbers as they are. Refuses spaces that a network cannot take.
  explicit Encoder(const Spaces& spaces);

  /// For numbers or a state.
  void encode(Observation observation, float* out) const;

  void keep(Archive& archive) {
    archive("mean", mean);
    archive("scale", scale);
    archive("background", background);
  }

  std::vector<State> factors;  ///< Only for states.
  int inputs;
  std::vector<float> mean, scale;        ///< An image has one scale, and no mean.
  std::vector<std::uint8_t> background;  ///< One frame.
};

/// The running mean and variance of each number in the observations.
class Moments {
 public:
  explicit Moments(int size) : mean_(size), variance_(size) {}

  /// Counts one more observation, and makes `encoder` standardise by all so far.
  void add(std::span<const float> values, Encoder& encoder);
  /// Goes on from the scaling of a trained network, whose weights depend on it.
  void start_from(const Encoder& encoder);

  void keep(Archive& archive) {
    archive("count", count_);
    archive("mean", mean_);
    archive("variance", variance_);
  }

 private:
  double count_ = 0;
  std::vector<double> mean_, variance_;
};

}  // namespace qlearn::deep
