#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "plan/layout.hpp"

namespace qlearn::plan {

/// Sparse equations: a row is worth its reward plus a weighted sum of the states' values.
struct Rows {
  std::vector<double> reward;
  /// What a row's weights lack of 1. It is summed apart, since subtracting would lose a small one.
  std::vector<double> leak;
  std::vector<std::uint32_t> first{0};
  std::vector<std::uint32_t> next;
  std::vector<double> weight;

  std::uint32_t size() const { return reward.size(); }
  /// The work of going through every row once.
  double cost() const { return static_cast<double>(next.size() + reward.size()); }

  double worth(std::uint32_t row, std::span<const double> values) const {
    // Two sums, so that a long row does not wait on each addition in turn.
    double even = reward[row];
    double odd = 0;
    std::size_t i = first[row];
    const std::size_t end = first[row + 1];
    for (; i + 1 < end; i += 2) {
      even += weight[i] * values[next[i]];
      odd += weight[i + 1] * values[next[i + 1]];
    }
    if (i < end) even += weight[i] * values[next[i]];
    return even + odd;
  }

  /// Becomes a copy of the `chosen` rows of `all`, side by side in memory.
  void select(const Rows& all, std::span<const std::uint32_t> chosen);
};

/// Thrown on finding that rewards can be collected for ever from a state.
struct PaysForEver {
  std::uint32_t state;
};

/// A model boiled down for sweeping. States are numbered by their place in the layout's order,
/// rewards are averaged, gamma is inside the weights, and outcomes that end are gone. Unless the
/// model is endless, a row stands for repeating its action until the state changes.
struct Problem {
  Problem(const Model& model, const Layout& layout, double discount);

  std::uint32_t states() const { return order.size(); }

  double gamma;
  bool endless;
  std::span<const std::uint32_t> order;
  Rows choices;
  std::vector<std::uint32_t> first_choice{0};  ///< By state, and one more.
  std::vector<std::uint32_t> homeward;         ///< By state: a choice.
  std::vector<Action> action;                  ///< By choice.
  std::uint32_t reach_back = 0;                ///< The longest step to an earlier state.
  std::uint32_t reach_ahead = 0;               ///< The longest step to a later one.
};

}  // namespace qlearn::plan
