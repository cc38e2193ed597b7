#pragma once

#include <cstdint>
#include <vector>

#include "deep/network_learner.hpp"
#include "deep/replay.hpp"

namespace qlearn::deep {

/// A parallelised Q-network. It learns from each rollout of many episodes and then forgets it.
/// Their variety does the work of replay, and LayerNorm that of a target network.
class Pqn final : public NetworkLearner {
 public:
  /// Beside a transition's record.
  static constexpr double bytes_a_transition = 12;

  Pqn(const Spaces& spaces, const Settings& chosen, int lanes);

  void observe(const Transitions& transitions, Lanes lanes) override;
  void abandon(int lane) override { latest_[lane] = none; }
  /// From the rollout as far as it has come.
  void learn(std::int64_t updates) override;
  void keep(Archive& archive) override;

 private:
  static constexpr std::uint32_t none = UINT32_MAX;

  bool is_full() const { return rollout_.size() == sequels_.size(); }
  void remember(const Transitions& transitions, int lane, rules::Return earned);
  /// Each transition's Q(lambda) return, by the present network.
  void find_returns();

  Replay rollout_;
  std::vector<std::uint32_t> sequels_;  ///< For each transition, the next of its episode, or none.
  std::vector<std::uint32_t> latest_;   ///< For each lane, the transition that awaits its sequel.
  Random shuffler_;

  // Working memory
  std::vector<float> returns_, batch_returns_;
  std::vector<std::uint32_t> order_;
};

}  // namespace qlearn::deep
