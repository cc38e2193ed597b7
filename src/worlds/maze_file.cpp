#include <string>
#include <vector>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "io/text.hpp"
#include "worlds/drawing.hpp"
#include "worlds/grid_world.hpp"
#include "worlds/readers.hpp"

namespace qlearn::worlds {
namespace {

std::optional<io::Line> next_filled(io::Lines& lines) {
  while (const auto line = lines.next()) {
    if (!trim(line->text).empty()) return io::Line{trim(line->text), line->number};
  }
  return std::nullopt;
}

struct MapSize {
  std::size_t rows, columns;
};

/// Reads past the header of a Moving AI map, if the text has one.
std::optional<MapSize> read_header(io::Lines& lines, std::string_view name) {
  std::optional<std::int64_t> height, width;
  for (int i = 0; i < 8; ++i) {
    const auto line = next_filled(lines);
    if (!line) break;
    const std::string words = lowercase(line->text);
    if (words.starts_with("height")) height = to_integer(words.substr(6)).value_or(0);
    if (words.starts_with("width")) width = to_integer(words.substr(5)).value_or(0);
    if (words != "map" || (!height && !width)) continue;
    if (height.value_or(0) < 1 || width.value_or(0) < 1) {
      refuse("{}, line {}: the lines above 'map' must give a height and a width of 1 or more", name,
             line->number);
    }
    check_grid_size(name, *height, *width);
    return MapSize{static_cast<std::size_t>(*height), static_cast<std::size_t>(*width)};
  }
  return std::nullopt;
}

/// In a Moving AI map, `S` and `G` are swamp and ground, not a start and a goal.
Grid read_terrain(io::Lines& lines, MapSize size, std::string_view name) {
  constexpr std::string_view passable = ".GSgs";
  constexpr std::string_view blocked = "@OTWotw";
  std::vector<std::string> rows;
  while (const auto line = next_filled(lines)) {
    if (rows.size() == size.rows || line->text.size() != size.columns) {
      refuse("{}, line {}: row {} has {} cells, but the header says {} rows of {}", name,
             line->number, rows.size() + 1, line->text.size(), size.rows, size.columns);
    }
    std::string& row = rows.emplace_back(line->text);
    for (std::size_t i = 0; i < row.size(); ++i) {
      const bool is_passable = passable.contains(row[i]);
      if (!is_passable && !blocked.contains(row[i])) {
        refuse("{}, line {}: cell {} is '{}', but a Moving AI map has only .GS (free) and @OTW",
               name, line->number, i + 1, io::excerpt(io::first_character(line->text.substr(i))));
      }
      row[i] = is_passable ? symbol::free : symbol::wall;
    }
  }
  if (rows.size() < size.rows) {
    refuse("{} ends after {} rows, but its header says {}", name, rows.size(), size.rows);
  }
  return grid_of(rows);
}

}  // namespace

WorldSpec read_maze(std::string_view content, const std::string& name, const Settings& settings) {
  const io::Lines all(io::as_text(content, name));
  Grid grid;
  Settings rest = settings;
  if (io::Lines lines = all; const auto size = read_header(lines, name)) {
    grid = read_terrain(lines, *size, name);
  } else {
    Legend legend;
    legend.read(std::exchange(rest.legend, std::nullopt).value_or(""));
    constexpr auto remedy = "Name each symbol, as in --legend 'A=start,B=goal,*=wall,0=free'";
    grid = read_drawing(all, legend, {.name = name, .remedy = remedy, .has_captions = true});
  }
  if (!settings.goal && !grid.cells.contains(symbol::goal)) {
    refuse("{} marks no goal. Give one as --goal ROW,COL, counting from 0", name);
  }
  return compile({.name = name, .grid = std::move(grid), .step_reward = -1, .traits = {.gamma = 1}},
                 rest);
}

}  // namespace qlearn::worlds
