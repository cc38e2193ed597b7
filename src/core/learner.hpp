#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/tensor.hpp"
#include "qlearn/archive.hpp"
#include "qlearn/batch.hpp"
#include "qlearn/policy.hpp"

namespace qlearn {

/// A policy that can be written to a file.
class StoredPolicy : public Policy {
 public:
  /// "table" or "network": which reader takes the tensors back.
  virtual std::string_view kind() const = 0;
  virtual Tensors tensors() const = 0;
};

/// The lanes [begin, end) of a batch. Each lane is its own stream of episodes.
struct Lanes {
  int begin, end;
};

/// One step in each lane.
struct Transitions {
  const Observations& from;
  std::span<const Action> actions;
  const Outcomes& outcomes;
};

struct LearnerStats {
  std::int64_t updates = 0;
  double epsilon = 0;   ///< The present chance of acting at random.
  double td_error = 0;  ///< The mean size of recent TD errors.
  double varied = 0;  ///< Of a table: the share of steps that went otherwise than their first try.
};

/// Turns transitions into a policy. It owns no world, so one learner serves the run loop and a
/// user's own loop alike. It is built for a count of lanes, and then allocates only to add states.
class Learner {
 public:
  virtual ~Learner() = default;

  /// Chooses an exploring action for each of `lanes`. Each has at least one allowed action.
  virtual void act(const Observations& observations, Lanes lanes, std::span<Action> actions) = 0;

  /// Takes in the transitions of `lanes`, none of them End::restarted, and makes the updates due.
  virtual void observe(const Transitions& transitions, Lanes lanes) = 0;

  /// The lane's episode was dropped with no last step: its next transition begins another.
  virtual void abandon(int lane) = 0;

  /// Makes this many further updates from remembered experience.
  virtual void learn(std::int64_t updates) = 0;

  /// The present values, with no snapshot taken.
  virtual void q_values(Observation observation, std::span<float> q) = 0;
  /// A snapshot of the present greedy policy.
  virtual std::shared_ptr<const StoredPolicy> policy() const = 0;
  /// Takes over the values of a policy of the same kind and shape, before any learning.
  virtual void start_from(const StoredPolicy& policy) = 0;

  virtual LearnerStats stats() const = 0;
  /// Whether the learner's own experience shows that more steps would change little.
  virtual bool converged() const { return false; }
  /// The arithmetic of the first updates, one line each, as the setting `trace` asks.
  virtual std::vector<std::string> trace() const { return {}; }

  virtual void keep(Archive& archive) = 0;
};

}  // namespace qlearn
