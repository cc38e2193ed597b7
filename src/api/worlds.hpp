#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include "qlearn/run.hpp"
#include "qlearn/world.hpp"
#include "run/pool.hpp"

namespace qlearn::api {

/// What a host such as the Python package lends the engine.
struct Hooks {
  /// Opens a world that is neither built in nor a file; nothing if the host does not know it
  /// either.
  std::function<std::optional<WorldSpec>(std::string_view name, const Settings& settings)>
      find_world;
  /// A log in a format that only the host reads, as CSV; nothing for any other name.
  std::function<std::optional<std::string>(std::string_view name)> read_log;
  /// Where many runs are trained: in a pool of the host's, or in the `threads` on offer.
  std::function<std::unique_ptr<run::Pool>(const Settings& plan,
                                           std::unique_ptr<run::Pool> threads)>
      open_pool;
  /// Writes a video of a saved run's policy in one episode of a world.
  std::function<void(const std::string& run, const std::string& world, const Settings& settings,
                     const std::string& file)>
      film;
};

/// A file's world is named by its absolute path, so that a run can open it again from anywhere.
WorldSpec open_world(std::string_view name, const Settings& settings, const Hooks& hooks);

/// The model of a run's world; null unless that world is still there as it was.
std::shared_ptr<const Model> model_of(const Run& run);

/// The world with `max_episode_steps` as its time limit, if that is set.
WorldSpec with_time_limit(WorldSpec world, const Settings& settings);

/// The settings with the files that they name made absolute, for storing.
Settings with_absolute_paths(Settings settings);

/// Only the settings that shape a world.
Settings world_settings(Settings settings);

}  // namespace qlearn::api
