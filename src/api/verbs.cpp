#include "qlearn/verbs.hpp"

#include "api/worlds.hpp"
#include "core/fields.hpp"
#include "core/streams.hpp"
#include "offline/translation.hpp"
#include "run/evaluation.hpp"
#include "run/exact.hpp"
#include "run/folder.hpp"
#include "run/policy_file.hpp"
#include "run/result_json.hpp"

namespace qlearn {
namespace {

void check_is_for(const Policy& policy, const WorldSpec& world) {
  if (!policy.spaces().same_shape(world.spaces)) {
    refuse("the policy is for {}, but {} has {}", policy.spaces().describe(), world.name,
           world.spaces.describe());
  }
  const Spaces& own = policy.spaces();
  const auto differ = [](const auto& a, const auto& b) {
    return !a.empty() && !b.empty() && a != b;
  };
  if (differ(own.state_labels, world.spaces.state_labels) ||
      differ(own.action_labels, world.spaces.action_labels)) {
    refuse(
        "{} names or orders its states and actions otherwise than the world that the policy is for",
        world.name);
  }
}

}  // namespace

std::string_view version() {
  return QLEARN_VERSION;
}

Solved solve(const WorldSpec& world, const Settings& settings, const std::function<void()>& poll) {
  check(settings);
  Settings used =
      overlay({.gamma = settings.gamma.value_or(world.traits.gamma), .out = settings.out},
              api::world_settings(settings));
  for (const Field& field : fields()) {
    if (field.text(settings) && !field.text(used))
      refuse("solve does not use {}. Leave it out", field.name);
  }
  if (!world.model) refuse("{} has no model of its probabilities to solve. Use train", world.name);

  constexpr double relative_error = 1e-9;
  plan::Solution solution =
      plan::solve(*world.model, world.spaces, *used.gamma, relative_error, poll);
  Solved solved{
      {world.name, api::with_absolute_paths(std::move(used)), run::policy_of(solution, world)},
      solution.start_value,
      solution.error_bound,
      std::move(solution.values),
      std::move(solution.q)};
  solved.run.records.result = run::to_json(solved) + '\n';
  if (settings.out) save(solved.run, *settings.out);
  return solved;
}

Score evaluate(const Policy& policy, const WorldSpec& world, const Settings& settings,
               const std::function<void()>& poll) {
  check(settings);
  const bool is_fitted = !policy.spaces().features.empty();
  std::optional<offline::Translation> translation;
  if (is_fitted) {
    translation.emplace(policy, world.spaces, world.name);
    if (const auto action = translation->unmatched_action())
      refuse("the policy has the action '{}', but {} does not", *action, world.name);
  } else {
    check_is_for(policy, world);
  }
  const Settings chosen = with_defaults(settings);
  Score score;
  run::with_recorder(chosen.record, world.spaces, [&](run::Recorder* recorder) {
    score = run::play(is_fitted ? *translation : policy, api::with_time_limit(world, chosen),
                      *chosen.eval_episodes, stream_seed(*chosen.seed, Stream::final_evaluation),
                      poll, {is_fitted, recorder});
  });
  return score;
}

void save(const Run& run, const std::filesystem::path& folder) {
  run::Folder(folder, run::Folder::Use::create).write(run);
}

Run load(const std::filesystem::path& folder) {
  return run::read_run(folder);
}

std::vector<Run> load_all(const std::filesystem::path& folder) {
  std::vector<Run> runs;
  for (const auto& found : run::find_runs(folder)) runs.push_back(load(found));
  if (runs.empty()) runs.push_back(load(folder));  // This says what the folder lacks.
  return runs;
}

std::shared_ptr<const Policy> load_policy(std::span<const std::byte> bytes) {
  return run::parse_policy(bytes, "the policy");
}

}  // namespace qlearn
