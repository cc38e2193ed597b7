#pragma once

#include <vector>

#include "qlearn/results.hpp"

namespace qlearn::run {

/// The reasons not to trust a score.
std::vector<Warning> doubts_about(const Score& score);

}  // namespace qlearn::run
