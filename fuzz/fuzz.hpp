#pragma once

#include <string>
#include <string_view>

#include "qlearn/settings.hpp"

/// One target for each reader. It may refuse an input; any other exception or fault is a finding.
namespace qlearn::fuzz {

void maze(std::string_view input);
void grid(std::string_view input);
void mdp(std::string_view input);
void log(std::string_view input);
void settings(std::string_view input);
void policy(std::string_view input);
void checkpoint(std::string_view input);

/// Takes off the first lines that look like `!goal=1,2`, as settings.
Settings take_settings(std::string_view& input);

/// The file with a checksum that fits, so that a mutation gets past that check.
std::string resealed(std::string_view file);

}  // namespace qlearn::fuzz
