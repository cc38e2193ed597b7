#pragma once

#include <string>
#include <string_view>

#include "qlearn/run.hpp"

namespace qlearn::run {

std::string_view name_of(Stopped stopped);

/// One JSON object each. A number that is not finite is null.
std::string to_json(const Score& score);
std::string to_json(const Run& trained);
std::string to_json(const Solved& solved);
std::string to_json(const Assessment& assessment);
std::string to_json(const Fitted& fitted);

}  // namespace qlearn::run
