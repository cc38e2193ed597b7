#include "core/picture.hpp"

#include <array>

namespace qlearn {
namespace {

using Colour = std::array<std::uint8_t, 3>;

constexpr Colour wall_colour{128, 128, 128}, agent_colour{255, 255, 255};

Colour colour_of(char cell) {
  if (cell == '#') return wall_colour;
  if (cell == '.') return {0, 0, 0};
  if (cell == 'G') return {0, 192, 0};
  return {static_cast<std::uint8_t>(2 * cell), 0, static_cast<std::uint8_t>(37 * cell)};
}

void paint(std::vector<std::uint8_t>& picture, int columns, State cell, Colour colour) {
  const State pixel = (cell / columns + 1) * (columns + 2) + cell % columns + 1;
  for (std::size_t i = 0; i < colour.size(); ++i)
    picture[i * picture.size() / 3 + pixel] = colour[i];
}

}  // namespace

Image image_of(const Grid& grid) {
  return {3, grid.rows + 2, grid.columns + 2};
}

Painter::Painter(const Spaces& spaces) {
  if (!spaces.image || !spaces.grid) return;
  columns_ = spaces.grid->columns;
  scenery_.assign(spaces.image->bytes(), wall_colour[0]);
  for (State cell = 0; cell < spaces.states; ++cell) {
    paint(scenery_, columns_, cell, colour_of(spaces.grid->cells[cell]));
  }
  picture_ = scenery_;
}

std::span<const std::uint8_t> Painter::pixels_of(Observation observation) {
  if (scenery_.empty()) return observation.pixels;
  picture_ = scenery_;
  paint(picture_, columns_, observation.state, agent_colour);
  return picture_;
}

}  // namespace qlearn
