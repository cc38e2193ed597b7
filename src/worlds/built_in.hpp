#pragma once

#include "qlearn/settings.hpp"
#include "qlearn/world.hpp"

/// The built-in worlds with finitely many states.
namespace qlearn::worlds {

WorldSpec corridor(const Settings& settings);
WorldSpec small_grid(const Settings& settings);
WorldSpec max_bias(const Settings& settings);

WorldSpec frozen_lake(const Settings& settings);
WorldSpec frozen_lake_8x8(const Settings& settings);
WorldSpec cliff_walking(const Settings& settings);
WorldSpec cliff_walking_slippery(const Settings& settings);

WorldSpec taxi(const Settings& settings);
WorldSpec blackjack(const Settings& settings);

}  // namespace qlearn::worlds
