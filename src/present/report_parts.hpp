#pragma once

// What the report's script gets of a run. Each part has a bounded size, however large the run.
#include <cstddef>
#include <string_view>

#include <nlohmann/json.hpp>

#include "present/states.hpp"

namespace qlearn::present {

using Json = nlohmann::ordered_json;

/// A number cut to as many digits; null if it is not finite.
Json rounded(double number, int digits = 6);

/// For each column of metrics.csv, its [steps, value] points.
Json curves_of(std::string_view metrics);

/// The states in a plane, with up to `most_values` values from `history`; null if they lie in none.
Json map_of(const Viewer& viewer, std::string_view history, std::size_t most_values);

/// The most visited states; null if states cannot be listed.
Json list_of(const Viewer& viewer);

/// What the log of a fitted policy held; null for any other.
Json coverage_of(const Policy& policy);

}  // namespace qlearn::present
