#pragma once

#include <string>
#include <string_view>

#include "qlearn/settings.hpp"
#include "qlearn/world.hpp"

/// Each reader takes a file's bytes, and its name for messages.
namespace qlearn::worlds {

/// A plain maze or a Moving AI map.
WorldSpec read_maze(std::string_view content, const std::string& name, const Settings& settings);

/// A grid with its own rewards, in TOML.
WorldSpec read_grid(std::string_view content, const std::string& name, const Settings& settings);

/// A table of states, actions, next states, probabilities and rewards, in CSV.
WorldSpec read_table(std::string_view content, const std::string& name, const Settings& settings);

}  // namespace qlearn::worlds
