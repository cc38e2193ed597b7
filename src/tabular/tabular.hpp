#pragma once

#include <memory>
#include <optional>

#include "core/learner.hpp"
#include "qlearn/settings.hpp"
#include "qlearn/world.hpp"

namespace qlearn::tabular {

/// A value that no state can exceed, if the traits give one that learning can work down from.
std::optional<double> value_ceiling(const Traits& traits, double gamma);

/// Whether learning keeps every value at or above the truth, so that greedy play explores by
/// itself.
bool stays_optimistic(const Settings& chosen, const Traits& traits);

/// Fills in what `given` leaves open. Its algorithm and gamma are set.
Settings choose_settings(Settings given, const Spaces& spaces, const Traits& traits);

std::unique_ptr<Learner> make_learner(const Spaces& spaces, const Traits& traits,
                                      const Settings& chosen, int lanes);

}  // namespace qlearn::tabular
