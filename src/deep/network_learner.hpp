#pragma once

#include <cstdint>
#include <vector>

#include "core/learner.hpp"
#include "core/streams.hpp"
#include "deep/q_network.hpp"
#include "deep/reward_size.hpp"
#include "nn/pass.hpp"
#include "nn/trainee.hpp"
#include "rules/explorer.hpp"

namespace qlearn::deep {

/// What all learners with a network share: acting, scaling, and moving towards given targets.
/// They differ only in which transitions they learn from, and in those targets.
class NetworkLearner : public Learner {
 public:
  /// The bytes that such a learner needs beside its transitions.
  static double bytes_without_transitions(const Spaces& spaces, const Settings& chosen);

  void act(const Observations& observations, Lanes lanes, std::span<Action> actions) final;
  void q_values(Observation observation, std::span<float> q) final;
  std::shared_ptr<const StoredPolicy> policy() const final;
  void start_from(const StoredPolicy& policy) override;
  LearnerStats stats() const final;
  void keep(Archive& archive) override;

 protected:
  NetworkLearner(const Spaces& spaces, const Settings& chosen);

  Random stream(Stream use) const { return Random(stream_seed(*settings_.seed, use)); }
  /// The size of a typical reward, in which errors are measured.
  float unit() const { return reward_size_.value(); }

  /// Counts a step, and lets the scaling learn from it.
  void count(const Transitions& transitions, int lane);
  /// Makes the observation at `offset` in each record the input of `pass_`.
  void load(const nn::Sample& sample, std::size_t offset);
  /// One update, which moves the value of each action taken towards its place in `targets_`.
  void descend(const nn::Sample& sample);

  const nn::Ops& ops_ = nn::cpu_ops();
  const Settings settings_;
  nn::Trainee online_;
  std::int64_t steps_ = 0, updates_ = 0;

  // Working memory for one batch
  nn::Pass pass_;
  std::vector<std::uint32_t> picks_;
  std::vector<float> targets_, errors_;

 private:
  void check_finite() const;

  Spaces spaces_;
  /// The policy: the online network, averaged over its latest updates to still their noise.
  QNetwork average_;
  Moments moments_;
  RewardSize reward_size_;
  rules::Explorer explorer_;
  Random random_;
  nn::Mlp gradient_;
  AlignedVector<float> scratch_;
};

}  // namespace qlearn::deep
