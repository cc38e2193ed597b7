#pragma once

#include <algorithm>

#include "rules/explore.hpp"

namespace qlearn::rules {

/// Munchausen Q-learning pays each action the logarithm of its own chance under a softmax. The best
/// action keeps its value, and the others fall further behind it, out of the reach of noise.
struct Munchausen {
  /// The usual constants, for rewards of this size.
  static constexpr Munchausen for_rewards_of(float size) { return {0.03F * size, 0.9F, -size}; }

  /// What is added to the reward.
  QLEARN_ANYWHERE float bonus(Row q, Mask allowed, Action taken) const {
    const auto softmax = Boltzmann::at_temperature(q, allowed, temperature);
    return share * std::max(temperature * softmax.log_chance(taken), lowest);
  }

  /// What stands in for the best value: the mean value of the picker's softmax, and its entropy.
  QLEARN_ANYWHERE float soft_value(Row picker, Row valuer, Mask allowed) const {
    const auto softmax = Boltzmann::at_temperature(picker, allowed, temperature);
    float sum = 0;
    for (Action a = 0; a < valuer.actions; ++a) {
      if (!allowed.allows(a)) continue;
      sum += softmax.chance(a) * (valuer[a] - temperature * softmax.log_chance(a));
    }
    return sum;
  }

  float temperature, share, lowest;
};

}  // namespace qlearn::rules
