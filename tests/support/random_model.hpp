#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "qlearn/random.hpp"
#include "worlds/model.hpp"

namespace qlearn {

struct RandomModelShape {
  std::uint32_t states = 8;
  std::uint32_t ends = 1;  ///< The last states have no actions.
  int actions = 3;
  int outcomes = 3;           ///< Of each allowed action; their next states may repeat.
  double forbidden = 0.25;    ///< The chance that an action is not allowed; one always is.
  double termination = 0.05;  ///< The chance that an outcome ends, whatever its next state.
  double unpaid = 0;          ///< The chance that an action's rewards are all 0.
  double least_reward = -1;
  double most_reward = 1;
};

/// A model drawn from `seed`. Episodes start in any state that is not an end.
inline Model random_model(std::uint64_t seed, const RandomModelShape& shape = {}) {
  Random random(seed);
  const std::uint32_t live = shape.states - shape.ends;
  std::vector<std::uint32_t> first{0};
  std::vector<Model::Outcome> outcomes;
  std::vector<Model::Start> starts;

  const auto add_outcomes = [&] {
    const bool paid = random.uniform() >= shape.unpaid;
    double total = 0;
    for (int i = 0; i < shape.outcomes; ++i) {
      const auto next = static_cast<std::uint32_t>(random.below(shape.states));
      outcomes.push_back({random.uniform(0.1, 1),
                          paid ? random.uniform(shape.least_reward, shape.most_reward) : 0, next,
                          next >= live || random.uniform() < shape.termination});
      total += outcomes.back().probability;
    }
    for (std::size_t i = first.back(); i < outcomes.size(); ++i) outcomes[i].probability /= total;
  };

  for (std::uint32_t state = 0; state < shape.states; ++state) {
    if (state < live) starts.push_back({state, 1.0 / live});
    const auto always = static_cast<Action>(random.below(shape.actions));
    for (Action action = 0; action < shape.actions; ++action) {
      if (state < live && (action == always || random.uniform() >= shape.forbidden)) add_outcomes();
      first.push_back(outcomes.size());
    }
  }
  return {shape.actions, std::move(first), std::move(outcomes), std::move(starts)};
}

}  // namespace qlearn
