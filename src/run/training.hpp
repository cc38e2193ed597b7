#pragma once

#include <cstdint>
#include <memory>

#include "core/learner.hpp"
#include "qlearn/settings.hpp"
#include "run/episodes.hpp"
#include "run/recorder.hpp"
#include "run/witness.hpp"

namespace qlearn::run {

/// Running sums over a whole run.
struct Totals {
  std::int64_t steps = 0, episodes = 0, terminations = 0, episode_steps = 0;
  double episode_rewards = 0;
};

/// A learner acting in a world.
class Training {
 public:
  /// Where `advance` hands back control: after the first round that meets any of these.
  struct Until {
    std::int64_t steps, episodes;
    bool converged;
  };

  Training(const WorldSpec& world, const Settings& settings, std::unique_ptr<Learner> learner);

  const Learner& learner() const { return *learner_; }
  Learner& learner() { return *learner_; }
  const Witness& witness() const { return witness_; }
  const Totals& totals() const { return totals_; }
  int lanes() const { return episodes_.lanes(); }
  bool is_between_episodes() const { return lanes() == 1 && episodes_.age(0) <= 0; }

  /// The recorder, which may be null, gets every transition that the learner does.
  void record_to(Recorder* recorder) { recorder_ = recorder; }

  /// Takes whole rounds: one step in every lane.
  void advance(Until until);
  /// Brings the count of steps exactly to `steps`, by learning from only some lanes of a round.
  /// The lanes are out of step with the learner afterwards, so nothing may follow.
  void finish_at(std::int64_t steps);

  /// Starts new episodes, after the world was used for something else.
  void restart();

  /// When restoring: false if the world's episodes were lost, and have been started anew.
  bool keep(Archive& archive);

 private:
  void take_round(std::int64_t most_steps);

  std::int64_t seed_;
  bool flushes_denormals_;  ///< Not around a costly world: it would gain nothing, and might mind.
  std::unique_ptr<Learner> learner_;
  Episodes episodes_;
  Witness witness_;
  Totals totals_;
  Recorder* recorder_ = nullptr;
};

}  // namespace qlearn::run
