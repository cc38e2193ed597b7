#pragma once

#include <type_traits>

#include "qlearn/batch.hpp"
#include "rules/row.hpp"

namespace qlearn::rules {

/// What the next state's value counts for. A truncated episode could have gone on, so it counts.
constexpr float discount(float gamma, End end) {
  return end == End::terminated ? 0 : gamma;
}

/// The same in a game whose lost lives count as ends.
constexpr float discount(float gamma, End end, bool lost_life) {
  return lost_life ? 0 : discount(gamma, end);
}

/// The one-step target. An end may have no allowed action, and so no value, which must not leak in.
constexpr float td_target(float reward, float discount, float next_value) {
  return reward + (discount == 0 ? 0 : discount * next_value);
}

/// Moves an estimate a share of the way to its target. With alpha 1 it lands exactly there.
template <class Real = float>
constexpr Real move_towards(std::type_identity_t<Real> estimate, float target, float alpha) {
  return alpha == 1 ? target : estimate + alpha * (target - estimate);
}

/// Double Q-learning: one estimate picks the action and the other values it,
/// so the noise that wins the maximum does not also inflate it.
constexpr float double_q_value(Row picker, Row valuer, Mask allowed) {
  return valuer[best_action(picker, allowed)];
}

/// Peng's Q(lambda): a blend of the one-step target and the return that the next step went on to.
constexpr float lambda_return(float one_step_target, float reward, float discount,
                              float next_return, float lambda) {
  return (1 - lambda) * one_step_target + lambda * td_target(reward, discount, next_return);
}

/// A run of steps seen as one: the rewards so far, and what the state after them counts for.
struct Return {
  float reward = 0;
  float discount = 1;

  constexpr Return then(float next_reward, float next_discount) const {
    return {reward + discount * next_reward, discount * next_discount};
  }
};

}  // namespace qlearn::rules
