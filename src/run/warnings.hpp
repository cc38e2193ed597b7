#pragma once

#include <vector>

#include "qlearn/results.hpp"
#include "qlearn/settings.hpp"
#include "qlearn/world.hpp"

namespace qlearn::run {

/// The reasons not to trust a score.
std::vector<Warning> doubts_about(const Score& score);

/// The reasons not to trust a run that has been scored, those about its score included.
std::vector<Warning> doubts_about(const Result& result, const WorldSpec& world,
                                  const Settings& chosen);

}  // namespace qlearn::run
