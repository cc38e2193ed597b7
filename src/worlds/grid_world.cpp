#include "worlds/grid_world.hpp"

#include <algorithm>
#include <array>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "worlds/limits.hpp"
#include "worlds/model_builder.hpp"
#include "worlds/model_world.hpp"
#include "worlds/reach.hpp"
#include "worlds/world_settings.hpp"

namespace qlearn::worlds {
namespace {

using enum Direction;
using Place = std::uint32_t;

Spaces spaces_of(const Grid& grid) {
  constexpr std::array names{"up", "down", "left", "right"};
  Spaces spaces = Spaces::finite(grid.cells.size(), static_cast<int>(grid.moves.size()));
  spaces.grid = grid;
  if (grid.names_states) {
    for (const Direction move : grid.moves) {
      spaces.action_labels.emplace_back(names[static_cast<std::size_t>(move)]);
    }
  }
  return spaces;
}

/// The cell that a setting names, by row and column or by its state's label.
Place place_named(std::string_view label, std::string_view role, const GridWorld& world) {
  Spaces spaces = spaces_of(world.grid);
  spaces.grid->names_states |= label.find(',') != std::string_view::npos;
  const Place place = state_named(label, role, world.name, spaces);
  if (world.grid.cells[place] == symbol::wall) {
    refuse("the {} {} is a wall in {}. Name a free cell as ROW,COL, counting from 0", role, label,
           world.name);
  }
  return place;
}

/// Lays the settings over the world, and returns the starts that either of them names.
std::vector<Place> apply(const Settings& settings, GridWorld& world) {
  if (accept_only({"start", "goal", "goal_reward", "step_reward", "slip"}, world.name, settings)) {
    world.traits.reward_threshold.reset();  // It belongs to the unchanged task.
  }
  world.step_reward = settings.step_reward.value_or(world.step_reward);
  world.slip = settings.slip.value_or(world.slip);

  std::string& map = world.grid.cells;
  std::vector<Place> starts;
  for (Place place = 0; place < map.size(); ++place) {
    if (map[place] == symbol::start) starts.push_back(place);
  }
  if (settings.goal) {
    const Place goal = place_named(*settings.goal, "goal", world);
    std::ranges::replace(map, symbol::goal, symbol::free);
    map[goal] = symbol::goal;
    world.cells[symbol::goal].end = true;
  }
  if (settings.start) {
    starts = {place_named(*settings.start, "start", world)};
    std::ranges::replace(map, symbol::start, symbol::free);
    if (map[starts[0]] == symbol::free) map[starts[0]] = symbol::start;
  }
  if (settings.goal_reward) {
    if (!map.contains(symbol::goal)) {
      refuse("{} has no goal for goal_reward to pay. Mark one with G, or give --goal ROW,COL",
             world.name);
    }
    world.cells[symbol::goal].reward = settings.goal_reward;
  }
  return starts;
}

class Compiler {
 public:
  Compiler(const GridWorld& world, std::vector<Place> starts)
      : world_(world), map_(world.grid.cells), starts_(std::move(starts)) {
    for (const auto& [letter, cell] : world.cells)
      cells_[static_cast<unsigned char>(letter)] = cell;
  }

  WorldSpec compile() {
    Spaces spaces = spaces_of(world_.grid);
    const std::vector<Place> goals = find_goals();
    const std::vector<bool> live = within_reach_of(goals);
    settle_starts(live, spaces);

    const std::size_t cells = std::ranges::count(live, true);
    if (world_.slip > 0 && cells > limits::slippery_cells) {
      refuse("{} has {} free cells; with slip, the limit is {}", world_.name, with_commas(cells),
             with_commas(limits::slippery_cells));
    }
    builder_.reserve(cells * spaces.actions * (world_.slip > 0 ? 3 : 1));
    for (Place place = 0; place < map_.size(); ++place) {
      if (live[place]) add_moves(place);
    }
    builder_.start_evenly(starts_);
    Model model = std::move(builder_).build(spaces);
    if (world_.slip == 1 && !goals.empty() && !longest_shortest_way(model)) {
      refuse("{}: sideways moves alone cannot reach the goal. Give a slip below 1", world_.name);
    }

    Traits traits = world_.traits;
    if (goals.empty()) traits.time_limit = limits::endless_episode;
    return from_model(world_.name, std::move(spaces), traits, std::move(model));
  }

 private:
  const Cell& cell(Place place) const { return cells_[static_cast<unsigned char>(map_[place])]; }

  bool is_ground(Place place) const {
    return map_[place] != symbol::wall && !cell(place).end && !cell(place).to_start;
  }

  /// Where a move leads; `from` itself if a wall or the edge is in the way.
  Place neighbour(Place from, Direction move) const {
    const Place columns = world_.grid.columns;
    Place to = from;
    if (move == up && from >= columns) to -= columns;
    if (move == down && from + columns < map_.size()) to += columns;
    if (move == left && from % columns != 0) to -= 1;
    if (move == right && (from + 1) % columns != 0) to += 1;
    return map_[to] == symbol::wall ? from : to;
  }

  /// The ends marked as goals, or all ends where none is.
  std::vector<Place> find_goals() const {
    std::vector<Place> goals, others;
    for (Place place = 0; place < map_.size(); ++place) {
      if (cell(place).end) (map_[place] == symbol::goal ? goals : others).push_back(place);
    }
    return goals.empty() ? others : goals;
  }

  /// The ground that is joined to a goal. The rest is never visited, and so gets no moves.
  std::vector<bool> within_reach_of(std::vector<Place> queue) const {
    std::vector<bool> live(map_.size());
    if (queue.empty()) {
      for (Place place = 0; place < map_.size(); ++place) live[place] = is_ground(place);
    }
    for (std::size_t head = 0; head < queue.size(); ++head) {
      for (const Direction move : world_.grid.moves) {
        const Place place = neighbour(queue[head], move);
        if (live[place] || !is_ground(place)) continue;
        live[place] = true;
        queue.push_back(place);
      }
    }
    return live;
  }

  void settle_starts(const std::vector<bool>& live, const Spaces& spaces) {
    for (const Place start : starts_) {
      if (!is_ground(start)) {
        refuse("{}: the start {} is a goal, an end or a cliff. Start in a free cell", world_.name,
               spaces.state_label(start));
      }
      if (!live[start]) {
        refuse("{}: the goal cannot be reached from the start {}. Open a way, or move one of them",
               world_.name, spaces.state_label(start));
      }
    }
    const bool named_one = starts_.size() == 1;
    const bool anywhere = starts_.empty();
    for (Place place = 0; place < map_.size(); ++place) {
      if (cell(place).to_start && !named_one) {
        refuse("{}: '{}' leads back to the start, so mark exactly one cell with S, or give --start",
               world_.name, map_[place]);
      }
      const auto opens = [&](Direction move) { return neighbour(place, move) != place; };
      if (anywhere && live[place] && std::ranges::any_of(world_.grid.moves, opens)) {
        starts_.push_back(place);
      }
    }
    if (starts_.empty()) refuse("{} has no free cell from which to reach another", world_.name);
  }

  void add_moves(Place from) {
    for (Action action = 0; action < std::ssize(world_.grid.moves); ++action) {
      const Direction move = world_.grid.moves[action];
      if (!world_.bump && neighbour(from, move) == from) continue;
      builder_.add(from, action, outcome(from, move, 1 - world_.slip));
      if (world_.slip == 0) continue;
      const bool vertical = move == up || move == down;
      builder_.add(from, action, outcome(from, vertical ? left : up, world_.slip / 2));
      builder_.add(from, action, outcome(from, vertical ? right : down, world_.slip / 2));
    }
  }

  Model::Outcome outcome(Place from, Direction move, double probability) const {
    const Place to = neighbour(from, move);
    const Cell entered = to == from ? Cell() : cell(to);
    return {probability, entered.reward.value_or(world_.step_reward),
            entered.to_start ? starts_[0] : to, entered.end};
  }

  const GridWorld& world_;
  const std::string& map_;
  std::array<Cell, 256> cells_;
  std::vector<Place> starts_;
  ModelBuilder builder_;
};

}  // namespace

void check_grid_size(std::string_view name, std::size_t rows, std::size_t columns) {
  if (std::max(rows, columns) > limits::grid_side || rows * columns > limits::grid_cells) {
    refuse("{} is larger than the limit of {} cells, or of {} rows or columns", name,
           with_commas(limits::grid_cells), with_commas(limits::grid_side));
  }
}

Grid grid_of(const std::vector<std::string>& rows) {
  Grid grid{.rows = static_cast<int>(rows.size()),
            .columns = static_cast<int>(rows.front().size()),
            .moves = {up, down, left, right}};
  for (const std::string& row : rows) grid.cells += row;
  return grid;
}

WorldSpec compile(GridWorld world, const Settings& settings) {
  std::vector<Place> starts = apply(settings, world);
  return Compiler(world, std::move(starts)).compile();
}

}  // namespace qlearn::worlds
