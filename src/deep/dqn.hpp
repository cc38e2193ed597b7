#pragma once

#include <cstdint>
#include <vector>

#include "core/learner.hpp"
#include "deep/n_step.hpp"
#include "deep/q_network.hpp"
#include "deep/replay.hpp"
#include "deep/reward_size.hpp"
#include "nn/adam.hpp"
#include "nn/pass.hpp"
#include "rules/explorer.hpp"

namespace qlearn::deep {

/// A deep Q-network, which learns from replayed transitions against a lagging copy of itself.
class Dqn final : public Learner {
 public:
  /// Given a policy to evaluate, it learns that policy's values, and not the best one's.
  Dqn(const Spaces& spaces, const Settings& chosen, int lanes,
      std::shared_ptr<const Policy> evaluated = nullptr);

  /// The bytes that such a learner needs beside its replay buffer.
  static double bytes_without_replay(const Spaces& spaces, const Settings& chosen);

  void act(const Observations& observations, Lanes lanes, std::span<Action> actions) override;
  void observe(const Transitions& transitions, Lanes lanes) override;
  void abandon(int lane) override { n_step_.flush(lane, replay_); }
  void learn(std::int64_t updates) override;

  void q_values(Observation observation, std::span<float> q) override;
  std::shared_ptr<const StoredPolicy> policy() const override;
  void start_from(const StoredPolicy& policy) override;

  LearnerStats stats() const override;
  void keep(Archive& archive) override;

 private:
  void update();
  /// The actions that a target may choose among, after this lane's transition.
  Mask next_choices(const Observations& next, int lane);
  /// How many updates the steps so far call for.
  std::int64_t updates_due() const;
  void check_finite() const;

  Spaces spaces_;
  Settings settings_;
  std::shared_ptr<const Policy> evaluated_;
  const nn::Ops& ops_ = nn::cpu_ops();

  QNetwork online_;
  nn::Mlp target_, gradient_;
  nn::Adam adam_;
  Moments moments_;
  RewardSize reward_size_;
  NStep n_step_;
  Replay replay_;
  rules::Explorer explorer_;
  Random random_;
  std::int64_t steps_ = 0, updates_ = 0;
  std::int64_t scheduled_updates_ = 0;  ///< Those of the updates that `observe` made.

  // Working memory
  ActionSet next_action_;
  nn::Pass pass_;
  nn::Buffer target_q_;
  std::vector<std::uint32_t> picks_;
  std::vector<float> targets_, errors_;
  AlignedVector<float> scratch_;
};

}  // namespace qlearn::deep
