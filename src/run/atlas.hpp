#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "qlearn/spaces.hpp"

namespace qlearn::run {

/// A world's states laid out in a plane, for drawing. A large world is sampled.
struct Atlas {
  static constexpr int longest_side = 128;

  struct Place {
    State state = 0;
    std::array<float, 2> values{};
    char symbol = '.';
  };

  struct Axis {
    std::string name;
    std::vector<double> ticks;  ///< One for each row or column.
  };

  using Ranges = std::array<std::array<float, 2>, 2>;

  static Atlas of_grid(const Grid& grid);
  /// Nothing unless the states are made of parts, and few enough.
  static std::optional<Atlas> of_parts(const Spaces& spaces);
  /// The first number runs across and the second up, each from its low to its high.
  static Atlas of_numbers(const std::array<std::string, 2>& names, const Ranges& ranges);

  Axis down, across;
  std::vector<Place> places;  ///< Row by row.
  int block = 1;              ///< A place stands for this many of a grid's rows and columns.
};

}  // namespace qlearn::run
