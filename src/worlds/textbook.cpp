#include <cmath>
#include <numbers>

#include "worlds/built_in.hpp"
#include "worlds/grid_world.hpp"
#include "worlds/model_builder.hpp"
#include "worlds/model_world.hpp"
#include "worlds/simulated.hpp"
#include "worlds/world_settings.hpp"

namespace qlearn::worlds {
namespace {

constexpr Action go_left = 0;
constexpr Action go_right = 1;

/// From A, `right` ends the episode unpaid, and `left` leads to B. There, each of ten gambles ends
/// it and loses 0.1 on average, though the luckiest of them will look like a gain.
struct MaxBias {
  enum Place : std::uint32_t { a, b, end };
  static constexpr int gambles = 10;

  Place place;

  void reset(Random& /*random*/) { place = a; }

  Paid step(Action action, Random& random) {
    const double reward = place == b ? -0.1 + standard_normal(random) : 0;
    place = place == a && action == go_left ? b : end;
    return {reward, place == end};
  }

  void observe(int lane, Observations& seen) const {
    constexpr Mask::Word turns = 1U << go_left | 1U << go_right;
    constexpr Mask::Word bets = ((1U << gambles) - 1) << 2U;
    seen.states[lane] = place;
    seen.allowed[lane] = place == a ? turns : bets;
  }

  /// Box and Muller's method; unlike the standard library's, it is the same on every platform.
  static double standard_normal(Random& random) {
    const double radius = std::sqrt(-2 * std::log(1 - random.uniform()));
    return radius * std::cos(2 * std::numbers::pi * random.uniform());
  }
};

}  // namespace

WorldSpec corridor(const Settings& settings) {
  const std::string name = "corridor";
  accept_only({"start", "goal_reward", "step_reward"}, name, settings);
  enum : std::uint32_t { a, b, goal };
  Spaces spaces = Spaces::finite(3, 2);
  spaces.state_labels = {"A", "B", "G"};
  spaces.action_labels = {"left", "right"};

  const double step_reward = settings.step_reward.value_or(0);
  ModelBuilder builder;
  builder.add(a, go_right, {1, step_reward, b, false});
  builder.add(b, go_left, {1, step_reward, a, false});
  builder.add(b, go_right, {1, settings.goal_reward.value_or(100), goal, true});
  builder.add_start(state_named(settings.start.value_or("A"), "start", name, spaces), 1);
  return from_model(name, spaces, {.gamma = 0.9}, std::move(builder).build(spaces));
}

WorldSpec small_grid(const Settings& settings) {
  GridWorld world{.name = "grid", .grid = grid_of({"..G", "..."}), .traits = {.gamma = 0.9}};
  world.cells[symbol::goal].reward = 100;
  return compile(std::move(world), settings);
}

WorldSpec max_bias(const Settings& settings) {
  accept_only({}, "max-bias", settings);
  Spaces spaces = Spaces::finite(3, 2 + MaxBias::gambles);
  spaces.masked = true;
  spaces.state_labels = {"A", "B", "end"};
  spaces.action_labels = {"left", "right"};
  for (int i = 1; i <= MaxBias::gambles; ++i) {
    spaces.action_labels.push_back("bet" + std::to_string(i));
  }
  return simulate<MaxBias>("max-bias", std::move(spaces), {.gamma = 1});
}

}  // namespace qlearn::worlds
