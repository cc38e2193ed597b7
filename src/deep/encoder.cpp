#include "deep/encoder.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "nn/one_hot.hpp"

namespace qlearn::deep {
namespace {

constexpr State most_one_hot_inputs = 65'536;

std::vector<State> factors_of(const Spaces& spaces) {
  if (spaces.kind == Spaces::Kind::keyed) {
    refuse("a network cannot take keyed states. Describe each state by numbers, or use algo q");
  }
  if (spaces.kind == Spaces::Kind::vector || spaces.image) return {};
  return spaces.factors.empty() ? std::vector{spaces.states} : spaces.factors;
}

int count_one_hot(std::span<const State> factors) {
  State inputs = 0;
  for (const State factor : factors) inputs += factor;
  if (inputs > most_one_hot_inputs) {
    refuse(
        "a network needs {} one-hot inputs for these states, and takes at most {}. "
        "Use algo q, or describe each state by numbers",
        fmt::group_digits(inputs), with_commas(most_one_hot_inputs));
  }
  return static_cast<int>(inputs);
}

}  // namespace

Encoder::Encoder(const Spaces& spaces)
    : factors(factors_of(spaces)),
      inputs(factors.empty() ? spaces.size : count_one_hot(factors)),
      mean(spaces.size, 0),
      scale(spaces.size, 1) {
  if (!spaces.image) return;
  scale = {0x1p-8F};
  background.resize(spaces.image->frame_bytes());
}

void Encoder::encode(Observation observation, float* out) const {
  if (factors.empty()) {
    for (int i = 0; i < inputs; ++i) out[i] = (observation.values[i] - mean[i]) * scale[i];
  } else {
    std::fill_n(out, inputs, 0.0F);
    nn::for_each_hot(observation.state, factors, inputs, [&](int i) { out[i] = 1; });
  }
}

void Moments::add(std::span<const float> values, Encoder& encoder) {
  const double share = 1 / ++count_;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double surprise = values[i] - mean_[i];
    mean_[i] += share * surprise;
    variance_[i] = (1 - share) * (variance_[i] + share * surprise * surprise);
    // A number that has never changed tells nothing. Leaving it out needs no epsilon, which would
    // make the result depend on the observations' units.
    const double spread = std::sqrt(variance_[i]);
    const bool varies = spread >= std::numeric_limits<float>::min();
    encoder.mean[i] = static_cast<float>(mean_[i]);
    encoder.scale[i] = varies ? static_cast<float>(1 / spread) : 0;
  }
}

void Moments::start_from(const Encoder& encoder) {
  count_ = 100'000;  // Enough that the scaling moves no faster than the weights can follow.
  for (std::size_t i = 0; i < mean_.size(); ++i) {
    const double scale = encoder.scale[i];
    mean_[i] = encoder.mean[i];
    variance_[i] = scale == 0 ? 0 : 1 / (scale * scale);
  }
}

}  // namespace qlearn::deep
