#pragma once

#include <vector>

#include "core/learner.hpp"
#include "deep/replay.hpp"

namespace qlearn::deep {

/// Joins each lane's steps into transitions of up to n steps, and hands them to a replay.
/// A transition never reaches past the end of its episode, or into another lane.
class NStep {
 public:
  NStep(const Spaces& spaces, int lanes, int n);

  /// `earned` is the step's, as it is to be learned from.
  /// `choices` are the actions that a target may value in the state that the step led to.
  void add(const Transitions& transitions, int lane, rules::Return earned, Mask choices,
           Replay& replay);
  /// Hands over all that wait in a lane, as if its episode had been cut after the last step.
  void flush(int lane, Replay& replay);

  void keep(Archive& archive);

 private:
  /// A lane's waiting steps, in a ring of n slots.
  struct Queue {
    int oldest = 0, count = 0;
  };

  /// The slot of a lane's i-th oldest step.
  int slot(int lane, int i) const;
  void hand_over_oldest(int lane, Replay& replay);

  int n_;
  std::vector<Queue> queues_;
  Observations starts_;          ///< One for each slot.
  std::vector<nn::Step> steps_;  ///< One for each slot, with its return so far.
  Observations latest_;          ///< Where each lane's last step led.
};

}  // namespace qlearn::deep
