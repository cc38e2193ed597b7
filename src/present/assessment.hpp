#pragma once

#include <string>

#include "qlearn/run.hpp"

namespace qlearn::present {

/// The columns, the episodes and what was assumed.
std::string summary(const Reading& log);
/// The estimates, beside what the logged episodes earned, and what they rest on.
std::string summary(const Assessment& assessment, const Spaces& spaces);

}  // namespace qlearn::present
