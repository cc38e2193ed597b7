#include "api/logs.hpp"

#include <array>
#include <filesystem>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "offline/offline.hpp"
#include "qlearn/verbs.hpp"
#include "run/folder.hpp"
#include "run/result_json.hpp"

namespace qlearn {
namespace {

constexpr double usual_gamma = 0.99;

/// Refuses what has no bearing on a log, and fills in what reading one needs.
Settings for_a_log(const Settings& given, std::string_view verb) {
  for (const Field& field : fields()) {
    if (field.text(given) && !api::is_for_fit(field))
      refuse("{} does not use {}. Leave it out", verb, field.name);
  }
  check(given);
  return overlay({.gamma = usual_gamma, .seed = 0}, given);
}

/// A run names its log by an absolute path, as it does a world file.
std::string lasting_name(const LogSource& log) {
  std::error_code no_file;
  if (!std::filesystem::exists(log.name, no_file)) return log.name;
  return std::filesystem::absolute(log.name).lexically_normal();
}

}  // namespace

bool api::is_for_fit(const Field& field) {
  constexpr auto used = std::to_array<std::string_view>(
      {"algo", "steps", "gamma", "seed", "out", "max_episode_steps", "hidden", "batch_size",
       "learning_rate", "target_every", "tau", "loss", "clip_norm", "double", "layer_norm",
       "normalize", "dueling"});
  return field.group == Field::Group::log || std::ranges::contains(used, field.name);
}

LogSource api::open_log(std::string_view name, const Hooks& hooks) {
  if (hooks.read_log) return {std::string(name), hooks.read_log(name)};
  const std::string ending = lowercase(std::filesystem::path(name).extension().string());
  std::error_code unreadable;
  if (ending == ".parquet" || ending == ".pq" || std::filesystem::is_directory(name, unreadable)) {
    refuse(
        "{} is not a CSV or TSV file. Parquet and Minari need the qlearn command of the Python "
        "package: run pip install '.[data]' in qlearn's source folder",
        name);
  }
  return {std::string(name)};
}

Fitted fit(const LogSource& log, const Settings& settings, const Callback& callback) {
  const Settings given = for_a_log(settings, "fit");
  if (given.out) run::check_is_vacant(*given.out);
  Fitted fitted = offline::fit(log, given, callback);
  fitted.run.world = lasting_name(log);
  for (const Field& field : fields()) {
    if (!api::is_for_fit(field)) field.clear(fitted.run.settings);
  }
  if (!fitted.run.policy) return fitted;
  fitted.run.records.result = run::to_json(fitted) + '\n';
  if (given.out) save(fitted.run, *given.out);
  return fitted;
}

Assessment assess(const Run& run, const LogSource& log, const Settings& settings,
                  const Callback& callback) {
  for (const char* name : {"algo", "out", "categorical", "min_count", "pessimism", "cql"}) {
    if (find_field(name).text(settings)) refuse("an estimate does not use {}. Leave it out", name);
  }
  const bool is_fitted = !run.policy->spaces().features.empty();
  Settings own{.gamma = run.settings.gamma};
  if (is_fitted) {
    own.columns = run.settings.columns;
    own.max_episode_steps = run.settings.max_episode_steps;
  }
  Assessment assessment =
      offline::assess(*run.policy, log, for_a_log(overlay(own, settings), "an estimate"), callback);
  if (std::error_code no_file;
      is_fitted && std::filesystem::equivalent(log.name, run.world, no_file)) {
    assessment.estimate = {assessment.estimate.mean};
    assessment.warnings.push_back(
        {"same-log",
         "The policy was fitted to this log, so this estimate flatters it and has no interval. The "
         "one that fit gave, in the run's result.json, is fair."});
  }
  return assessment;
}

}  // namespace qlearn
