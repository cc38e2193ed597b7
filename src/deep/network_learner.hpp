#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "core/learner.hpp"
#include "core/streams.hpp"
#include "deep/appraiser.hpp"
#include "deep/backdrop.hpp"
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

  void act(const Observations& observations, Lanes lanes, std::span<Action> actions) override;
  void q_values(Observation observation, std::span<float> q) final;
  std::shared_ptr<const StoredPolicy> policy() const final;
  void start_from(const StoredPolicy& policy) override;
  LearnerStats stats() const final;
  void keep(Archive& archive) override;

 protected:
  NetworkLearner(const Spaces& spaces, const Settings& chosen, int lanes);

  Random stream(Stream use) const { return Random(stream_seed(*settings_.seed, use)); }
  /// The size of a typical reward, in which errors are measured.
  float unit() const { return reward_size_.value(); }

  Storage storage(bool is_lossless) const { return {*backend_, architecture_.torso, is_lossless}; }

  /// Counts a step, and lets the scaling learn from it. Returns what to learn that it earned.
  rules::Return count(const Transitions& transitions, int lane);

  /// Each forward pass of an update has its own memory on a GPU, where they overlap. The CPU has
  /// one for all, which stays in its cache. Pass 0 is the one that learns.
  nn::Pass& pass(std::size_t index) { return passes_[backend_->is_host() ? 0 : index]; }
  /// One update: calls `find_targets`, and moves the value of each action taken towards its place
  /// in `targets_`.
  void descend(const nn::Sample& sample, const std::function<void()>& find_targets);
  /// Moves one network a share of the way to another.
  void move_towards(nn::Network& network, const nn::Network& goal, float share) const;

  const Settings settings_;
  const nn::Architecture architecture_;
  const std::unique_ptr<const nn::Backend> backend_;
  const nn::Ops& ops_;
  nn::Trainee online_;
  Encoder encoder_;
  Loader loader_;
  std::int64_t steps_ = 0, updates_ = 0;

  // Working memory for one batch
  std::vector<std::uint32_t> picks_;
  nn::Array<float> targets_, errors_;

 private:
  /// The values last until the next call.
  rules::Row values_of(const nn::Network& network, Observation observation);
  void check_finite() const;

  Spaces spaces_;
  /// The policy: the online network, averaged over its latest updates to still their noise.
  nn::Network average_;
  Moments moments_;
  Backdrop backdrop_;
  RewardSize reward_size_;
  rules::Explorer explorer_;
  Random random_;

  std::vector<nn::Pass> passes_;
  nn::Network gradient_;
  AlignedVector<float> scratch_;
  /// For one lane and for all, where a batch is worth making.
  std::optional<Appraiser> one_, all_;
};

}  // namespace qlearn::deep
