#pragma once

#include <string>
#include <vector>

#include "present/states.hpp"
#include "qlearn/run.hpp"

namespace qlearn::present {

/// A row for each state, and a column for each action.
std::string q_table(const std::vector<StateView>& views, const Spaces& spaces);

/// The policy as arrows on its grid; empty if the world is not one. Colours show the values.
std::string arrows(const Viewer& viewer, bool in_colour);

/// A line for each traced update, and then a blank one; empty if none was traced.
std::string trace(const Result& result);

std::string summary(const Score& score);
std::string summary(const Run& trained);
std::string summary(const Solved& solved);

/// The built-in worlds and the algorithms.
std::string catalog_text();
std::string catalog_json();

}  // namespace qlearn::present
