#pragma once

#include <cstdint>
#include <optional>

#include "worlds/model.hpp"

namespace qlearn::worlds {

/// The fewest moves that can end an episode, from the start that is farthest from an end. Nothing
/// if some start has no way to an end. With a `goal`, only that end counts.
std::optional<std::int64_t> longest_shortest_way(const Model& model,
                                                 std::optional<std::uint32_t> goal = std::nullopt);

}  // namespace qlearn::worlds
