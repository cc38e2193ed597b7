#include <algorithm>
#include <array>
#include <optional>

#include "worlds/built_in.hpp"
#include "worlds/model_builder.hpp"
#include "worlds/model_world.hpp"
#include "worlds/world_settings.hpp"

namespace qlearn::worlds {
namespace {

constexpr std::uint32_t side = 5;
constexpr std::array<std::uint32_t, 4> stands{0, 4, 20, 23};
constexpr std::array<std::uint32_t, 6> west_of_a_wall{1, 6, 15, 17, 20, 22};
constexpr std::uint32_t aboard = stands.size();

enum Move : Action { south, north, east, west, pick_up, drop_off, moves };

struct Ride {
  std::uint32_t taxi;         ///< row * side + column
  std::uint32_t passenger;    ///< A stand, or `aboard`.
  std::uint32_t destination;  ///< A stand.

  static Ride of(std::uint32_t state) { return {state / 20, state / 4 % 5, state % 4}; }
  std::uint32_t state() const { return taxi * 20 + passenger * 4 + destination; }
};

bool opens_east(std::uint32_t place) {
  return (place + 1) % side != 0 && std::ranges::count(west_of_a_wall, place) == 0;
}

/// The ride after an action, if the action is allowed: those that would change nothing are not.
std::optional<Ride> after(Ride ride, Action action) {
  const auto stand =
      static_cast<std::uint32_t>(std::ranges::find(stands, ride.taxi) - stands.begin());
  const bool at_stand = stand < stands.size();
  if (action == south && ride.taxi + side < side * side) {
    ride.taxi += side;
  } else if (action == north && ride.taxi >= side) {
    ride.taxi -= side;
  } else if (action == east && opens_east(ride.taxi)) {
    ++ride.taxi;
  } else if (action == west && ride.taxi > 0 && opens_east(ride.taxi - 1)) {
    --ride.taxi;
  } else if (action == pick_up && at_stand && ride.passenger == stand) {
    ride.passenger = aboard;
  } else if (action == drop_off && at_stand && ride.passenger == aboard) {
    ride.passenger = stand;
  } else {
    return std::nullopt;
  }
  return ride;
}

}  // namespace

WorldSpec taxi(const Settings& settings) {
  const std::string name = "Taxi-v4";
  const Spaces spaces = Spaces::finite(500, moves);
  Traits traits{.time_limit = 200, .reward_threshold = 8};
  if (accept_only({"start"}, name, settings)) traits.reward_threshold.reset();

  ModelBuilder builder;
  std::vector<std::uint32_t> starts;
  for (std::uint32_t state = 0; state < spaces.states; ++state) {
    const Ride ride = Ride::of(state);
    if (ride.passenger != aboard && ride.passenger != ride.destination) starts.push_back(state);
    for (Action action = 0; action < moves; ++action) {
      const std::optional<Ride> next = after(ride, action);
      if (!next) continue;
      const bool delivered = action == drop_off && next->passenger == next->destination;
      builder.add(state, action, {1, delivered ? 20.0 : -1.0, next->state(), delivered});
    }
  }
  if (settings.start) starts = {state_named(*settings.start, "start", name, spaces)};
  builder.start_evenly(starts);
  return from_model(name, spaces, traits, std::move(builder).build(spaces));
}

}  // namespace qlearn::worlds
