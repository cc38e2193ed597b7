#include "run/witness.hpp"

#include <algorithm>
#include <utility>

#include "rules/row.hpp"

namespace qlearn::run {

void Witness::look(const Episodes& episodes, Learner& learner) {
  const auto& [from, actions, outcomes] = episodes.transitions();
  const bool sees_all_lanes = !may_rest_ || now_.round <= 1024;
  if (sees_all_lanes) note_rewards(outcomes, episodes.lanes());

  const End end = outcomes.ends[0];
  if (end == End::restarted) return;
  if (episodes.age(0) == 1) begin(value_of(from, learner));
  if (now_.followed + 1 != episodes.age(0)) return;
  if (!sees_all_lanes) note_rewards(outcomes, 1);
  ++now_.followed;
  now_.earned += now_.discount * outcomes.rewards[0];
  now_.discount *= gamma_;
  if (end == End::truncated) now_.earned += now_.discount * value_of(outcomes.next, learner);
  if (end != End::none) finish(std::exchange(now_.followed, 0), episodes.lanes());
}

void Witness::note_rewards(const Outcomes& outcomes, int lanes) {
  for (int lane = 0; lane < lanes; ++lane) {
    if (outcomes.ends[lane] == End::restarted) continue;
    const double reward = outcomes.rewards[lane];
    seen_.least_reward = std::min(seen_.least_reward, reward);
    seen_.most_reward = std::max(seen_.most_reward, reward);
    if (reward > 0) seen_.least_gain = std::min(seen_.least_gain, reward);
  }
}

void Witness::begin(double prediction) {
  seen_.latest_prediction = prediction;
  seen_.largest_prediction = std::max(seen_.largest_prediction, std::abs(prediction));
  now_.followed = 0;
  now_.earned = 0;
  now_.discount = 1;
}

void Witness::finish(std::int64_t length, int lanes) {
  seen_.shortest = std::min(seen_.shortest, length);
  seen_.longest = std::max(seen_.longest, length);
  ++predictions_.episodes;
  predictions_.predicted += seen_.latest_prediction;
  predictions_.earned += now_.earned;
  // Rests grow with the run, as the curve's gaps do, and in a long one leave it many episodes.
  if (may_rest_ && now_.round > 65'536)
    now_.wakes_at = now_.round + std::max({now_.round / 4096, 32 * length / lanes, 3 * length});
}

double Witness::value_of(const Observations& observations, Learner& learner) {
  learner.q_values(observations[0], q_);
  return rules::best_value({q_}, observations.mask(0));
}

void Witness::keep(Archive& archive) {
  archive("seen", seen_);
  archive("predictions", predictions_);
  archive("now", now_);
}

}  // namespace qlearn::run
