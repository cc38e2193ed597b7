#include "run/atlas.hpp"

#include <algorithm>
#include <cmath>

namespace qlearn::run {

Atlas Atlas::of_grid(const Grid& grid) {
  const int block = (std::max(grid.rows, grid.columns) + longest_side - 1) / longest_side;
  Atlas atlas{.down = {"row"}, .across = {"column"}, .block = block};
  for (int row = 0; row < grid.rows; row += block) atlas.down.ticks.push_back(row);
  for (int column = 0; column < grid.columns; column += block) atlas.across.ticks.push_back(column);
  const std::size_t width = atlas.across.ticks.size();
  atlas.places.assign(atlas.down.ticks.size() * width, {.symbol = '#'});
  // A block shows a lettered cell if it has one, so that a goal is not lost, or else a free one.
  const auto interest = [](char symbol) { return symbol == '#' ? 0 : symbol == '.' ? 1 : 2; };
  const char* symbol = grid.cells.data();
  for (int row = 0; row < grid.rows; ++row) {
    Place* place = &atlas.places[row / block * width];
    for (int column = 0; column < grid.columns; ++place) {
      for (const int end = std::min(column + block, grid.columns); column < end;
           ++column, ++symbol) {
        if (interest(*symbol) > interest(place->symbol))
          *place = {.state = static_cast<State>(symbol - grid.cells.data()), .symbol = *symbol};
      }
    }
  }
  return atlas;
}

/// The first part runs down and the second across, in one panel for each value of the others.
std::optional<Atlas> Atlas::of_parts(const Spaces& spaces) {
  if (spaces.factors.size() < 2) return std::nullopt;
  const State rows = spaces.factors[0];
  const State columns = spaces.states / rows;
  if (std::max(rows, columns) > longest_side) return std::nullopt;
  const State width = spaces.factors[1];
  const State panels = columns / width;
  Atlas atlas{.down = {"first part"},
              .across = {panels == 1 ? "second part" : "second part, for each value of the rest"}};
  for (State row = 0; row < rows; ++row) {
    atlas.down.ticks.push_back(static_cast<double>(row));
    for (State column = 0; column < columns; ++column) {
      if (row == 0) atlas.across.ticks.push_back(static_cast<double>(column % width));
      atlas.places.push_back({.state = row * columns + column % width * panels + column / width});
    }
  }
  return atlas;
}

Atlas Atlas::of_numbers(const std::array<std::string, 2>& names, const Ranges& ranges) {
  constexpr int side = 64;
  Atlas atlas{.down = {names[1]}, .across = {names[0]}};
  for (int step = 0; step < side; ++step) {
    const double share = (step + 0.5) / side;
    atlas.across.ticks.push_back(std::lerp(ranges[0][0], ranges[0][1], share));
    atlas.down.ticks.push_back(std::lerp(ranges[1][1], ranges[1][0], share));
  }
  for (const double up : atlas.down.ticks) {
    for (const double across : atlas.across.ticks)
      atlas.places.push_back({.values = {static_cast<float>(across), static_cast<float>(up)}});
  }
  return atlas;
}

}  // namespace qlearn::run
