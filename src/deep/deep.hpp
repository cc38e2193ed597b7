#pragma once

#include <memory>

#include "core/learner.hpp"
#include "qlearn/settings.hpp"
#include "qlearn/world.hpp"

namespace qlearn::deep {

/// Fills in what `given` leaves open, apart from `algo` and `gamma`, which must be set.
/// Refuses what a network cannot do, and what would not fit in memory.
Settings choose_settings(Settings given, const Spaces& spaces, const Traits& traits);

/// To learn from a log, set `train_every` 0, `n_step` 1 and a `buffer_size` that holds it,
/// `observe` all of it, and then `learn`. Observations and rewards are scaled by all that was
/// observed, and Q values always come out in the rewards' own units.
///
/// Where `chosen.cql` is above 0, each transition's loss is that of conservative Q-learning:
///
///     error^2 + cql * (log sum exp Q - Q of the action taken)
///
/// The sum is over the actions that the `from` mask allows. Errors and Q are measured in typical
/// rewards (the root mean square of those that are not zero), so `cql` has no unit.
std::unique_ptr<Learner> make_learner(const Spaces& spaces, const Settings& chosen, int lanes);

/// Fitted Q evaluation: a learner as above whose Q values are those of following `policy`, because
/// each target values the action that `policy` takes in the next state. The policy is asked once
/// for each transition, in `observe`. Whatever `chosen` says, targets span one step and have no
/// penalty. A state's value is `q_values` at the action of `policy`.
std::unique_ptr<Learner> make_evaluator(const Spaces& spaces, Settings chosen, int lanes,
                                        std::shared_ptr<const Policy> policy);

/// Takes back the tensors of a policy of kind "network".
std::shared_ptr<const StoredPolicy> read_policy(Spaces spaces, const Tensors& tensors);

}  // namespace qlearn::deep
