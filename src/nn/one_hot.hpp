#pragma once

#include <span>

#include "qlearn/spaces.hpp"

namespace qlearn::nn {

/// Calls `set` with each of the `inputs` that is 1 for this state. The factors' inputs lie end to
/// end, and the last factor changes fastest.
template <class Set>
constexpr void for_each_hot(State state, std::span<const State> factors, int inputs, Set set) {
  for (std::size_t i = factors.size(); i-- > 0;) {
    inputs -= static_cast<int>(factors[i]);
    set(inputs + static_cast<int>(state % factors[i]));
    state /= factors[i];
  }
}

}  // namespace qlearn::nn
