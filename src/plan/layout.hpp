#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "worlds/model.hpp"

namespace qlearn::plan {

constexpr double infinity = std::numeric_limits<double>::infinity();

/// What a model's graph alone says about how to solve it.
struct Layout {
  /// Stands for "stay among free moves for ever", which is as good as an end that pays 0.
  static constexpr Action rest = -1;

  /// The states with a finite value to find, nearest to the best end first.
  std::vector<std::uint32_t> order;
  /// By state: an action that heads for an end, or `rest`. At gamma 1 this policy surely ends.
  std::vector<Action> homeward;
  /// By state: a free action that can be followed by free actions for ever, or `rest` if none.
  std::vector<Action> resting;
  /// By pair: it is allowed, and does not risk paying for ever.
  std::vector<std::uint8_t> usable;
  /// Discounted, and with no end to order the states by.
  bool endless = false;
  /// Some states were left out, because no policy surely ends from them.
  bool has_traps = false;

  bool can_rest(State state) const { return resting[state] != rest; }
};

Layout lay_out(const Model& model, double gamma);

/// A layout in which every state may rest, so that none is left out.
Layout lay_out_with_rests(const Model& model);

/// The mean reward; exactly 0 where rewards cancel but for rounding.
double expected_reward(std::span<const Model::Outcome> outcomes);

inline bool goes_on(const Model::Outcome& outcome) {
  return !outcome.terminated && outcome.probability > 0;
}

inline bool ends(const Model::Outcome& outcome) {
  return outcome.terminated && outcome.probability > 0;
}

}  // namespace qlearn::plan
