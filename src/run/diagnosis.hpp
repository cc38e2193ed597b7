#pragma once

#include <vector>

#include "qlearn/run.hpp"
#include "qlearn/world.hpp"
#include "run/training.hpp"

namespace qlearn::run {

/// What training knows of itself, beyond its result.
struct Evidence {
  Totals totals;
  Witness::Seen seen;
  LearnerStats stats;
  bool settled = false;  ///< By a table's own account.
};

/// The known ways for Q-learning to go wrong that a scored run shows, causes before symptoms.
std::vector<Warning> diagnose(const Run& trained, const WorldSpec& world, const Evidence& evidence);

}  // namespace qlearn::run
