#pragma once

#include <cstddef>

/// The most that a world file may hold. Within these, reading one takes less than 1 GB.
namespace qlearn::worlds::limits {

inline constexpr std::size_t maze_bytes = 16U << 20U;
inline constexpr std::size_t toml_bytes = 4U << 20U;
inline constexpr std::size_t grid_side = 1U << 16U;
inline constexpr std::size_t grid_cells = 2048UL * 2048;
inline constexpr std::size_t slippery_cells = 1100UL * 1100;

inline constexpr std::size_t table_bytes = 256U << 20U;
inline constexpr std::size_t table_lines = 8'000'000;
inline constexpr std::size_t table_states = 1'000'000;
inline constexpr std::size_t table_pairs = 16'000'000;
inline constexpr std::size_t label_bytes = 200;

/// Where episodes are cut in a world file that need not end.
inline constexpr int endless_episode = 1000;

}  // namespace qlearn::worlds::limits
