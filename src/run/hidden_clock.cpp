#include "run/hidden_clock.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <vector>

#include "run/episodes.hpp"

namespace qlearn::run {
namespace {

constexpr std::size_t enough_episodes = 20;
constexpr std::size_t most_numbers = 4'000'000;

using Points = std::vector<std::vector<float>>;

/// Observations from before an episode's last step, and from earlier in it.
struct Moments {
  std::vector<State> last_states;
  std::set<State> earlier_states;
  Points last, earlier;
};

Moments play_at_random(const WorldSpec& world, std::int64_t length, std::uint64_t seed) {
  Episodes games(world, std::max(world.fixed_lanes, 1), seed, length);
  Random random(~seed);
  Moments moments;
  // The steps just before the last are those that a clock must tell from it.
  const std::int64_t kept = 1 + most_numbers / enough_episodes / (world.spaces.size + 1);
  for (std::size_t round = 0;
       round < enough_episodes * (length + 1) && moments.last.size() < enough_episodes; ++round) {
    for (int lane = 0; lane < games.lanes(); ++lane) {
      const Observation seen = games.now()[lane];
      const std::int64_t age = games.age(lane);
      if (age == length - 1) {
        moments.last_states.push_back(seen.state);
        moments.last.emplace_back(seen.values.begin(), seen.values.end());
      } else if (age >= 0 && length - age <= kept + 1) {
        moments.earlier_states.insert(seen.state);
        moments.earlier.emplace_back(seen.values.begin(), seen.values.end());
      }
    }
    games.step_at_random(random);
    games.move_on([](const Episodes::Finished& /*episode*/) {});
  }
  return moments;
}

std::pair<float, float> range_of(const Points& points, int axis) {
  const auto [low, high] =
      std::ranges::minmax_element(points, {}, [&](const auto& p) { return p[axis]; });
  return {(*low)[axis], (*high)[axis]};
}

/// Whether most last moments stand apart: one of their numbers never was so before, or the moment
/// that is most like them is another last one.
bool numbers_show_the_time(const Moments& moments, int size) {
  std::vector<std::pair<float, float>> earlier_ranges;
  for (int axis = 0; axis < size; ++axis) earlier_ranges.push_back(range_of(moments.earlier, axis));
  const auto distance = [&](const std::vector<float>& from, const Points& others) {
    double nearest = HUGE_VAL;
    for (const auto& other : others) {
      double sum = 0;
      for (int axis = 0; axis < size; ++axis) {
        const auto [low, high] = earlier_ranges[axis];
        sum += std::abs(from[axis] - other[axis]) / (high - low + 1e-30);
      }
      if (&other != &from) nearest = std::min(nearest, sum);
    }
    return nearest;
  };
  const auto is_apart = [&](const auto& point) {
    for (int axis = 0; axis < size; ++axis) {
      const auto [low, high] = earlier_ranges[axis];
      if (point[axis] < low || point[axis] > high) return true;
    }
    return distance(point, moments.last) < distance(point, moments.earlier);
  };
  return 2 * std::ranges::count_if(moments.last, is_apart) > std::ssize(moments.last);
}

}  // namespace

bool hides_its_clock(const WorldSpec& world, std::int64_t length, std::uint64_t seed) {
  using enum Spaces::Kind;
  const Spaces::Kind kind = world.spaces.kind;
  if (kind != finite && kind != keyed && kind != vector) return false;
  const Moments moments = play_at_random(world, length, seed);
  if (moments.last.empty() || moments.earlier.empty()) return false;
  if (kind == vector) return !numbers_show_the_time(moments, world.spaces.size);
  return std::ranges::any_of(moments.last_states,
                             [&](State state) { return moments.earlier_states.contains(state); });
}

}  // namespace qlearn::run
