#pragma once

#include <cstdint>
#include <memory>

#include "deep/n_step.hpp"
#include "deep/network_learner.hpp"
#include "deep/replay.hpp"

namespace qlearn::deep {

/// A deep Q-network, which learns from replayed transitions against a lagging copy of itself.
class Dqn final : public NetworkLearner {
 public:
  /// Given a policy to evaluate, it learns that policy's values, and not the best one's.
  Dqn(const Spaces& spaces, const Settings& chosen, int lanes,
      std::shared_ptr<const Policy> evaluated = nullptr);

  void act(const Observations& observations, Lanes lanes, std::span<Action> actions) override;
  void observe(const Transitions& transitions, Lanes lanes) override;
  void abandon(int lane) override { n_step_.flush(lane, replay_); }
  void learn(std::int64_t updates) override;

  void start_from(const StoredPolicy& policy) override;
  void keep(Archive& archive) override;

 private:
  void make_updates_due();
  void update();
  void find_targets(const nn::Sample& sample);
  void move_target_network();
  /// The actions that a target may choose among, after this lane's transition.
  Mask next_choices(const Observations& next, int lane);
  bool is_update_due() const;

  std::shared_ptr<const Policy> evaluated_;
  nn::Network target_;
  NStep n_step_;
  Replay replay_;
  std::int64_t scheduled_updates_ = 0;  ///< Those of the updates that the steps called for.

  // Working memory
  ActionSet next_action_;
  nn::Buffer target_q_, target_q_before_;
};

}  // namespace qlearn::deep
