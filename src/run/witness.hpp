#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

#include "core/learner.hpp"
#include "run/episodes.hpp"

namespace qlearn::run {

/// Follows the first lane's episodes, for the learning curve and the diagnosis. Where a step takes
/// only nanoseconds, it rests between episodes and sees a sample.
class Witness {
 public:
  struct Seen {
    std::int64_t shortest = INT64_MAX, longest = 0;  ///< Episodes.
    double least_reward = HUGE_VAL, most_reward = -HUGE_VAL;
    double least_gain = HUGE_VAL;                          ///< The least reward above zero.
    double latest_prediction = 0, largest_prediction = 0;  ///< The latter by size, with no sign.
  };

  /// Sums over the episodes that were followed.
  struct Predictions {
    std::int64_t episodes = 0;
    double predicted = 0;  ///< The learner's value of the start, as the episode began.
    double earned = 0;     ///< Its discounted return.
  };

  Witness(double gamma, int actions, bool may_rest)
      : gamma_(gamma), may_rest_(may_rest), q_(actions) {}

  /// Call after each step of the worlds, and before the learner sees it.
  void see(const Episodes& episodes, Learner& learner) {
    if (++now_.round >= now_.wakes_at) look(episodes, learner);
  }

  const Seen& seen() const { return seen_; }
  const Predictions& predictions() const { return predictions_; }

  void keep(Archive& archive);

 private:
  void look(const Episodes& episodes, Learner& learner);
  void note_rewards(const Outcomes& outcomes, int lanes);
  void begin(double prediction);
  void finish(std::int64_t length, int lanes);
  double value_of(const Observations& observations, Learner& learner);

  double gamma_;
  bool may_rest_;
  Seen seen_;
  Predictions predictions_;
  struct {
    std::int64_t round, wakes_at;
    std::int64_t followed;  ///< Steps of the present episode; fewer than it has if joined late.
    double earned, discount;
  } now_{};
  std::vector<float> q_;
};

}  // namespace qlearn::run
