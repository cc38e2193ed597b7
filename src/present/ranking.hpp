#pragma once

#include <string>

#include "qlearn/sweep.hpp"

namespace qlearn::present {

/// A row for each seed, or in a sweep for each combination, and what follows from them.
std::string summary(const Sweep& sweep);

}  // namespace qlearn::present
