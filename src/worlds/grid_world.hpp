#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "qlearn/settings.hpp"
#include "qlearn/world.hpp"

namespace qlearn::worlds {

/// The symbols that mean the same on every grid.
namespace symbol {
inline constexpr char wall = '#';
inline constexpr char free = '.';
inline constexpr char start = 'S';
inline constexpr char goal = 'G';
}  // namespace symbol

/// What entering a cell does.
struct Cell {
  std::optional<double> reward;  ///< The grid's step reward, if none is given.
  bool end = false;
  bool to_start = false;
};

/// A world on a grid, as its author describes it.
struct GridWorld {
  std::string name;
  Grid grid;
  std::map<char, Cell> cells = {
      {symbol::goal, {.end = true}}};  ///< Other symbols are plain ground.
  double step_reward = 0;
  double slip = 0;    ///< The chance of moving sideways instead, half of it to each side.
  bool bump = false;  ///< A move into a wall is allowed, and stays put.
  Traits traits;
};

/// Refuses a grid that is larger than the limits.
void check_grid_size(std::string_view name, std::size_t rows, std::size_t columns);

/// Rows of equal length, with the actions up, down, left and right.
Grid grid_of(const std::vector<std::string>& rows);

/// The task, with its start, goal, rewards and slip as `settings` change them. With no start,
/// episodes start in any cell from which a goal can be reached.
WorldSpec compile(GridWorld world, const Settings& settings);

}  // namespace qlearn::worlds
