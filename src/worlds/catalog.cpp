#include "worlds/catalog.hpp"

#include <array>
#include <filesystem>
#include <utility>

#include "core/fail.hpp"
#include "core/picture.hpp"
#include "core/text.hpp"
#include "io/files.hpp"
#include "worlds/built_in.hpp"
#include "worlds/classic_control.hpp"
#include "worlds/limits.hpp"
#include "worlds/readers.hpp"

namespace qlearn::worlds {
namespace {

constexpr auto built_ins = std::to_array<BuiltIn>({
    {"corridor", "two rooms and a goal: Q-learning small enough to do by hand", corridor},
    {"grid", "a 2x3 grid whose goal pays 100", small_grid},
    {"max-bias", "a losing gamble that Q-learning overrates and Double Q does not", max_bias},
    {"FrozenLake-v1", "cross a slippery 4x4 lake without falling into a hole", frozen_lake},
    {"FrozenLake8x8-v1", "the same on an 8x8 lake", frozen_lake_8x8},
    {"CliffWalking-v1", "walk along a cliff, where a fall costs 100", cliff_walking},
    {"CliffWalkingSlippery-v1", "the same on slippery ground", cliff_walking_slippery},
    {"Taxi-v4", "fetch a passenger and drive them to their stand", taxi},
    {"Blackjack-v1", "stick or hit against a dealer", blackjack},
    {"CartPole-v1", "balance a pole by pushing its cart", cart_pole},
    {"MountainCar-v0", "rock a weak car out of a valley", mountain_car},
    {"Acrobot-v1", "swing a two-link pendulum above a line", acrobot},
});

struct Format {
  std::string_view extension;
  std::size_t most_bytes;
  WorldSpec (*read)(std::string_view content, const std::string& name, const Settings& settings);
};

constexpr auto formats = std::to_array<Format>({
    {".txt", limits::maze_bytes, read_maze},
    {".map", limits::maze_bytes, read_maze},
    {".toml", limits::toml_bytes, read_grid},
    {".csv", limits::table_bytes, read_table},
    {".tsv", limits::table_bytes, read_table},
});

std::optional<WorldSpec> find_plain(std::string_view name, const Settings& settings) {
  for (const BuiltIn& world : built_ins) {
    if (world.name == name) return world.make(settings);
  }
  const std::filesystem::path path(name);
  for (const Format& format : formats) {
    if (lowercase(path.extension().string()) != format.extension) continue;
    return format.read(io::read_file(path, format.most_bytes), path.string(), settings);
  }
  return std::nullopt;
}

}  // namespace

std::span<const BuiltIn> built_in() {
  return built_ins;
}

std::optional<WorldSpec> find(std::string_view name, Settings settings) {
  const bool is_seen = std::exchange(settings.pixels, std::nullopt).value_or(false);
  auto world = find_plain(name, settings);
  if (!world || !is_seen) return world;
  if (!world->spaces.grid) refuse("pixels draws a grid, and {} is not one. Leave it out", name);
  world->spaces.image = image_of(*world->spaces.grid);
  return world;
}

}  // namespace qlearn::worlds
