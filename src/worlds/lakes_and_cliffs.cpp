#include "worlds/built_in.hpp"
#include "worlds/grid_world.hpp"

namespace qlearn::worlds {
namespace {

using enum Direction;

/// On ice, the two sideways moves are each as likely as the one that was meant.
constexpr double icy = 2.0 / 3;

/// Gymnasium numbers states and actions, and lets every move be tried.
GridWorld numbered(const char* name, const std::vector<std::string>& rows,
                   std::vector<Direction> moves) {
  GridWorld world{.name = name, .grid = grid_of(rows), .bump = true};
  world.grid.moves = std::move(moves);
  world.grid.names_states = false;
  return world;
}

WorldSpec lake(const char* name, const std::vector<std::string>& rows, const Traits& traits,
               const Settings& settings) {
  GridWorld world = numbered(name, rows, {left, down, right, up});
  world.cells[symbol::goal].reward = 1;
  world.cells['H'] = {.end = true};
  world.slip = icy;
  world.traits = traits;
  return compile(std::move(world), settings);
}

WorldSpec cliff(const char* name, double slip, const Settings& settings) {
  const std::string open(12, symbol::free);
  GridWorld world = numbered(name, {open, open, open, "SCCCCCCCCCCG"}, {up, right, down, left});
  world.cells['C'] = {.reward = -100, .to_start = true};
  world.step_reward = -1;
  world.slip = slip;
  return compile(std::move(world), settings);
}

}  // namespace

WorldSpec frozen_lake(const Settings& settings) {
  return lake("FrozenLake-v1",
              {"S...",  //
               ".H.H",  //
               "...H",  //
               "H..G"},
              {.time_limit = 100, .reward_threshold = 0.7}, settings);
}

WorldSpec frozen_lake_8x8(const Settings& settings) {
  return lake("FrozenLake8x8-v1",
              {"S.......",  //
               "........",  //
               "...H....",  //
               ".....H..",  //
               "...H....",  //
               ".HH...H.",  //
               ".H..H.H.",  //
               "...H...G"},
              {.time_limit = 200, .reward_threshold = 0.85}, settings);
}

WorldSpec cliff_walking(const Settings& settings) {
  return cliff("CliffWalking-v1", 0, settings);
}

WorldSpec cliff_walking_slippery(const Settings& settings) {
  return cliff("CliffWalkingSlippery-v1", icy, settings);
}

}  // namespace qlearn::worlds
