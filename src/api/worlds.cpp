#include "api/worlds.hpp"

#include <filesystem>
#include <vector>

#include "core/fail.hpp"
#include "core/fields.hpp"
#include "core/text.hpp"
#include "qlearn/verbs.hpp"
#include "worlds/catalog.hpp"

namespace qlearn {

WorldSpec api::open_world(std::string_view name, const Settings& settings, const Hooks& hooks) {
  std::vector<std::string_view> names;
  for (const worlds::BuiltIn& world : worlds::built_in()) names.push_back(world.name);

  // Only the host's own version of a built-in world takes arguments.
  const bool is_for_host = settings.world_arg && std::ranges::contains(names, name);
  if (auto world = is_for_host ? std::nullopt : worlds::find(name, settings)) {
    const bool is_built_in = std::ranges::contains(names, world->name);
    if (!is_built_in) world->name = std::filesystem::absolute(name).lexically_normal();
    return *std::move(world);
  }
  if (auto world = hooks.find_world ? hooks.find_world(name, settings) : std::nullopt)
    return *std::move(world);
  const std::string_view gymnasium =
      hooks.find_world ? ""
                       : " Gymnasium's worlds need the qlearn command of the Python package: run "
                         "pip install '.[gym]' in qlearn's source folder.";
  if (is_for_host) refuse("the built-in {} takes no world_arg.{}", name, gymnasium);
  refuse(
      "'{}' is not a built-in world{} or a .txt, .map, .toml or .csv file.{} "
      "'qlearn list' names the worlds.{}",
      name, hooks.find_world ? ", a Gymnasium id" : "", did_you_mean(name, names), gymnasium);
}

WorldSpec open_world(std::string_view name, const Settings& settings) {
  return api::open_world(name, settings, {});
}

std::shared_ptr<const Model> api::model_of(const Run& run) {
  if (!run.policy->spaces().features.empty()) return nullptr;
  try {
    const WorldSpec world = open_world(run.world, world_settings(run.settings), {});
    return world.spaces == run.policy->spaces() ? world.model : nullptr;
  } catch (const InputError&) {
    return nullptr;
  }
}

WorldSpec api::with_time_limit(WorldSpec world, const Settings& settings) {
  if (settings.max_episode_steps) world.traits.time_limit = *settings.max_episode_steps;
  return world;
}

Settings api::with_absolute_paths(Settings settings) {
  for (auto* path : {&settings.start, &settings.init_from}) {
    std::error_code not_a_path;
    if (*path && std::filesystem::exists(**path, not_a_path))
      *path = std::filesystem::absolute(**path).lexically_normal();
  }
  return settings;
}

Settings api::world_settings(Settings settings) {
  for (const Field& field : fields()) {
    if (field.group != Field::Group::world) field.clear(settings);
  }
  return settings;
}

}  // namespace qlearn
