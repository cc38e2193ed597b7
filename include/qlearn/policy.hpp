#pragma once

#include <span>

#include "qlearn/batch.hpp"

namespace qlearn {

/// A finished policy. It never changes, so any number of threads may use it at once.
/// Observations are not checked here: `spaces().check(observation)` does that.
class Policy {
 public:
  virtual ~Policy() = default;

  virtual const Spaces& spaces() const = 0;

  /// The best of the allowed actions.
  virtual Action act(Observation observation, Mask allowed) const = 0;
  Action act(Observation observation) const { return act(observation, Mask()); }
  /// The same for each lane. For images that is quicker than one at a time.
  virtual void act_all(const Observations& observations, std::span<Action> actions) const {
    for (int lane = 0; lane < std::ssize(actions); ++lane) {
      actions[lane] = act(observations[lane], observations.mask(lane));
    }
  }

  /// Writes one value for each action. A table gives -infinity for an action it knows is not
  /// allowed.
  virtual void q_values(Observation observation, std::span<float> q) const = 0;

  /// False for a state that a table never acted in, where `act` is only a guess.
  virtual bool knows(Observation /*observation*/) const { return true; }
};

}  // namespace qlearn
