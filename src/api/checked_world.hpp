#pragma once

#include "qlearn/world.hpp"

namespace qlearn::api {

/// Refuses an observation that does not fit the spaces, and one that offers no action to take.
void check_choice(const Spaces& spaces, Observation observation, Mask allowed);

/// Refuses a step that no learner may see.
void check_outcome(const Spaces& spaces, double reward, Observation next, Mask allowed, End end);

/// The task, with all that its worlds report checked. Learners trust their input, so every world
/// from outside the library goes through this.
WorldSpec checked(WorldSpec world);

}  // namespace qlearn::api
