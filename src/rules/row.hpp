#pragma once

#include <cstddef>
#include <initializer_list>
#include <limits>
#include <span>

#include "qlearn/mask.hpp"

namespace qlearn::rules {

inline constexpr float no_value = -std::numeric_limits<float>::infinity();

/// A view of one state's Q values, `stride` floats apart.
struct Row {
  constexpr Row(const float* first, int count, int step = 1)
      : values(first), actions(count), stride(step) {}
  constexpr Row(std::span<const float> q) : Row(q.data(), static_cast<int>(q.size())) {}
  constexpr Row(const std::initializer_list<float>& q) : Row(std::span(q)) {}

  constexpr float operator[](Action action) const {
    return values[static_cast<std::ptrdiff_t>(action) * stride];
  }

  constexpr void copy_to(std::span<float> q) const {
    for (Action a = 0; a < actions; ++a) q[a] = (*this)[a];
  }

  const float* values;
  int actions, stride;
};

/// The highest value among the allowed actions; `no_value` if there are none.
constexpr float best_value(Row q, Mask allowed) {
  float best = no_value;
  for (Action a = 0; a < q.actions; ++a) {
    const float value = allowed.allows(a) ? q[a] : no_value;
    best = value > best ? value : best;
  }
  return best;
}

/// The first of the best allowed actions; 0 if there are none.
constexpr Action best_action(Row q, Mask allowed) {
  Action best = 0;
  while (best < q.actions && !allowed.allows(best)) ++best;
  if (best == q.actions) return 0;
  float highest = q[best];
  for (Action a = best + 1; a < q.actions; ++a) {
    const float value = allowed.allows(a) ? q[a] : no_value;
    best = value > highest ? a : best;
    highest = value > highest ? value : highest;
  }
  return best;
}

constexpr int count_allowed(int actions, Mask allowed) {
  int count = 0;
  for (Action a = 0; a < actions; ++a) count += allowed.allows(a) ? 1 : 0;
  return count;
}

}  // namespace qlearn::rules
