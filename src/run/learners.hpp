#pragma once

#include <cstdint>
#include <memory>

#include "core/learner.hpp"
#include "qlearn/settings.hpp"
#include "qlearn/world.hpp"

namespace qlearn::run {

/// Checks `given`, picks the algorithm if it does not, and fills in every default.
Settings choose_settings(Settings given, const Spaces& spaces, const Traits& traits);

/// A learner for `chosen.envs` lanes.
std::unique_ptr<Learner> make_learner(const Spaces& spaces, const Traits& traits,
                                      const Settings& chosen);

/// Refuses a policy of other spaces or another kind than the learner's.
void start_from(Learner& learner, const Policy& policy);

/// The steps after which a run with no set length gives up.
std::int64_t step_budget(const Spaces& spaces, const Traits& traits, const Settings& chosen);

}  // namespace qlearn::run
