#pragma once

#include <cstdint>

#include "qlearn/settings.hpp"
#include "rules/explore.hpp"

namespace qlearn::rules {

/// The way of exploring that the settings chose. Random and greedy play are epsilon 1 and 0.
struct Explorer {
  static Explorer from(const Settings& settings) {
    if (settings.explore == Explore::boltzmann)
      return {0, static_cast<float>(*settings.boltzmann_k)};
    if (settings.explore == Explore::epsilon) return {*settings.epsilon};
    return {settings.explore == Explore::random ? 1.0 : 0.0};
  }

  bool is_boltzmann() const { return boltzmann_k > 0; }
  float epsilon_at(std::int64_t step) const { return static_cast<float>(epsilon.at(step)); }

  Action choose(Row q, Mask allowed, std::int64_t step, Draw draw) const {
    return is_boltzmann() ? Boltzmann(q, allowed, boltzmann_k).pick(draw)
                          : epsilon_greedy(q, allowed, epsilon_at(step), draw);
  }

  /// The mean value of `choose`'s choice.
  float expected_value(Row q, Mask allowed, std::int64_t step) const {
    return is_boltzmann() ? Boltzmann(q, allowed, boltzmann_k).value()
                          : epsilon_greedy_value(q, allowed, epsilon_at(step));
  }

  Schedule epsilon;
  float boltzmann_k = 0;
};

}  // namespace qlearn::rules
