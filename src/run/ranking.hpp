#pragma once

#include <cstdint>
#include <vector>

#include "qlearn/sweep.hpp"

namespace qlearn::run {

std::int64_t count_finished(const Seeds& seeds);

/// Fills in the statistics of the runs that finished.
void summarise(Seeds& seeds);

/// Puts the best first, and marks the leaders: those whose interval reaches the best one's.
/// A combination that lost runs comes after those that lost none, since the survivors flatter it.
/// Of equal scores, the one that took fewer steps comes first.
void rank(std::vector<Seeds>& ranking);

std::vector<Warning> doubts_about(const Sweep& sweep);

}  // namespace qlearn::run
