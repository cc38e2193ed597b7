#pragma once

#include <string_view>
#include <vector>

#include "offline/encoder.hpp"
#include "qlearn/policy.hpp"

namespace qlearn::offline {

/// A policy in other spaces than its own: a fitted one in a world, or any in a log. States and
/// actions are matched by their labels, and the parts of a state by their names or else in order.
class Translation final : public Policy {
 public:
  /// `policy` must outlive it. `name` is what messages call the other side.
  Translation(const Policy& policy, Spaces spaces, std::string_view name);

  const Spaces& spaces() const override { return spaces_; }
  using Policy::act;
  Action act(Observation observation, Mask allowed) const override;
  /// -infinity where the policy has no such action, or does not know the state.
  void q_values(Observation observation, std::span<float> q) const override;
  /// False too where the policy takes an action that the other side does not have.
  bool knows(Observation observation) const override { return choice(observation) != no_action; }

  static constexpr Action no_action = -1;
  Action choice(Observation observation) const;
  /// The label of an action that the other side does not have, if there is one.
  std::optional<std::string> unmatched_action() const;

 private:
  Case translate(Observation observation) const;

  const Policy& policy_;
  Spaces spaces_;
  Encoder encoder_;
  std::vector<std::size_t> order_;  ///< For each of the policy's parts, the other side's.
  std::vector<Action> actions_;     ///< For each of the policy's actions, the other side's.
};

}  // namespace qlearn::offline
