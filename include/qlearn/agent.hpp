#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "qlearn/run.hpp"

namespace qlearn {

/// One step of experience.
struct Transition {
  Observation from;
  Action action;
  double reward;
  Observation next;  ///< Where an episode ended, its last observation.
  bool terminated = false, truncated = false;
  Mask next_allowed;
};

/// A learner for a loop of your own. Several actors can share one, each under its own stream:
/// a number below the setting `envs`, which is 64 unless given.
///
/// Every argument is checked, and a fault is an InputError. Acting, observing and learning allocate
/// only where a table has to grow. An agent is for one thread at a time; its `policy()` is for
/// many.
class Agent {
 public:
  explicit Agent(const Spaces& spaces, const Settings& settings = {});
  /// Acts by a run's policy. The first call that explores or learns builds a learner from that
  /// policy and the run's settings, with `changes` laid over them.
  explicit Agent(Run run, const Settings& changes = {});
  Agent(Agent&&) noexcept;
  Agent& operator=(Agent&&) noexcept;
  ~Agent();

  const Spaces& spaces() const { return spaces_; }
  /// With every default filled in.
  const Settings& settings() const { return run_.settings; }

  /// The best of the allowed actions.
  Action act(Observation observation, Mask allowed = {});
  /// An allowed action, chosen so as to learn.
  Action explore(Observation observation, Mask allowed = {}, int stream = 0);
  /// What the stream last explored from, until the step is observed.
  std::optional<Observation> explored(int stream = 0) const;

  /// Takes in a step and makes the updates that are due. A step that does not start where the
  /// stream's last one led begins a new episode. If `from` and `next` view the same memory, the
  /// step has overwritten it, and `explored(stream)` stands in for `from`.
  void observe(const Transition& transition, int stream = 0);
  /// Makes this many further updates from remembered experience.
  void learn(std::int64_t updates);

  /// Writes one value for each action.
  void q_values(Observation observation, std::span<float> q);
  /// A snapshot of the greedy policy.
  std::shared_ptr<const Policy> policy() const;
  /// A snapshot that `save` takes.
  Run run() const;

 private:
  struct Learning;

  Learning& learning();
  void check_stream(int stream) const;

  Spaces spaces_;
  Run run_;  ///< Holds a policy until that is out of date.
  Settings learning_settings_;
  std::unique_ptr<Learning> learning_;
};

}  // namespace qlearn
