#pragma once

#include <cmath>
#include <cstdint>

#include "core/anywhere.hpp"
#include "rules/row.hpp"

namespace qlearn::rules {

/// The chance in one choice: two numbers in [0, 1).
struct Draw {
  static constexpr Draw from(std::uint64_t bits) {
    return {static_cast<float>(bits >> 40U) * 0x1p-24F,
            static_cast<float>(bits & 0xFFFFFFU) * 0x1p-24F};
  }

  float explore, pick;
};

/// One of the actions that pass `test`, each with the same chance; `otherwise` if none does.
template <class Test>
constexpr Action pick_among(int actions, float pick, Test test, Action otherwise) {
  int count = 0;
  for (Action a = 0; a < actions; ++a) count += test(a) ? 1 : 0;
  int skip = static_cast<int>(pick * static_cast<float>(count));
  for (Action a = 0; a < actions; ++a) {
    if (test(a) && skip-- == 0) return a;
  }
  return otherwise;
}

/// Any allowed action with chance epsilon, and otherwise any of the best.
constexpr Action epsilon_greedy(Row q, Mask allowed, float epsilon, Draw draw) {
  const float bar = draw.explore < epsilon ? no_value : best_value(q, allowed);
  // Written as "not below", so that values that have diverged to NaN still give an allowed action.
  return pick_among(
      q.actions, draw.pick, [&](Action a) { return allowed.allows(a) && !(q[a] < bar); }, 0);
}

/// The mean value of `epsilon_greedy`'s choice.
constexpr float epsilon_greedy_value(Row q, Mask allowed, float epsilon) {
  float sum = 0;
  for (Action a = 0; a < q.actions; ++a) sum += allowed.allows(a) ? q[a] : 0;
  const float mean = sum / static_cast<float>(count_allowed(q.actions, allowed));
  return epsilon * mean + (1 - epsilon) * best_value(q, allowed);
}

/// Chances in proportion to k^Q. Measuring Q from the best value keeps the powers finite.
class Boltzmann {
 public:
  Boltzmann(Row q, Mask allowed, float k) : Boltzmann(std::log(k), q, allowed) {}
  /// The softmax of Q / temperature.
  QLEARN_ANYWHERE static Boltzmann at_temperature(Row q, Mask allowed, float temperature) {
    return {1 / temperature, q, allowed};
  }

  QLEARN_ANYWHERE float chance(Action action) const { return weight(action) / total_; }
  /// For an allowed action. It stays finite where the chance rounds to 0.
  QLEARN_ANYWHERE float log_chance(Action action) const {
    return log_k_ * (q_[action] - best_) - std::log(total_);
  }

  Action pick(Draw draw) const {
    float left = draw.pick * total_;
    for (Action a = 0; a < q_.actions; ++a) {
      left -= weight(a);
      if (left < 0) return a;
    }
    return best_action(q_, allowed_);
  }

  /// The mean value of the choice.
  float value() const {
    float sum = 0;
    for (Action a = 0; a < q_.actions; ++a) sum += allowed_.allows(a) ? chance(a) * q_[a] : 0;
    return sum;
  }

 private:
  QLEARN_ANYWHERE Boltzmann(float log_k, Row q, Mask allowed)
      : q_(q), allowed_(allowed), log_k_(log_k), best_(best_value(q, allowed)) {
    for (Action a = 0; a < q.actions; ++a) total_ += weight(a);
  }

  QLEARN_ANYWHERE float weight(Action a) const {
    return allowed_.allows(a) ? std::exp(log_k_ * (q_[a] - best_)) : 0;
  }

  Row q_;
  Mask allowed_;
  float log_k_, best_, total_ = 0;
};

/// UCB1's allowance for what an action might still be worth, in units of the values' range.
inline float ucb_bonus(float state_visits, float action_visits) {
  return action_visits == 0 ? -no_value : std::sqrt(2 * std::log(state_visits) / action_visits);
}

}  // namespace qlearn::rules
