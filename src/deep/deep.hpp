#pragma once

#include <memory>

#include "core/learner.hpp"
#include "qlearn/settings.hpp"
#include "qlearn/world.hpp"

namespace qlearn::deep {

/// Fills in what `given` leaves open, apart from `algo` and `gamma`, which must be set.
/// Refuses what a network cannot do, and what would not fit in memory.
Settings choose_settings(Settings given, const Spaces& spaces, const Traits& traits);

std::unique_ptr<Learner> make_learner(const Spaces& spaces, const Settings& chosen, int lanes);

/// Takes back the tensors of a policy of kind "network".
std::shared_ptr<const StoredPolicy> read_policy(Spaces spaces, const Tensors& tensors);

}  // namespace qlearn::deep
