#include "api/train.hpp"

#include <optional>

#include "api/sweep.hpp"
#include "core/fail.hpp"
#include "core/streams.hpp"
#include "qlearn/verbs.hpp"
#include "run/diagnosis.hpp"
#include "run/evaluation.hpp"
#include "run/exact.hpp"
#include "run/fingerprint.hpp"
#include "run/learners.hpp"
#include "run/loop.hpp"
#include "run/result_json.hpp"

namespace qlearn {
namespace {

/// The run that `given` asks to resume, with the changes that it asks for. Nothing for a new run.
std::optional<run::SettingsFile> run_to_resume(const Settings& given) {
  if (!given.resume.value_or(false)) return std::nullopt;
  if (!given.out) refuse("resume needs the run's folder, as in --out RUN --resume");
  auto stored = run::stored_settings(*given.out);
  if (!stored) return std::nullopt;
  Settings as_stored = api::with_absolute_paths(given);
  if (given.bins && given.bins->size() == 1 && stored->settings.bins) {
    as_stored.bins->resize(stored->settings.bins->size(), given.bins->front());
  }
  for (const Field& field : fields()) {
    const auto asked = field.text(as_stored);
    if (!asked || run::may_change_on_resume(field) || asked == field.text(stored->settings))
      continue;
    if (asked == "auto") continue;  // What is stored is the choice that was made.
    refuse(
        "a resumed run keeps its {} ({}), so it cannot be {}. To change it, start a new run with "
        "--init-from {}",
        field.name, field.text(stored->settings).value_or("not set"), *asked, *given.out);
  }
  for (const Field& field : fields()) {
    if (run::may_change_on_resume(field) && field.text(given))
      field.read(stored->settings, *field.text(given));
  }
  if (given.steps || given.episodes) {
    stored->settings.steps = given.steps;
    stored->settings.episodes = given.episodes;
  }
  return stored;
}

Settings choose_for(const WorldSpec& world, Settings given) {
  if (world.fixed_lanes > 0 && given.envs.value_or(world.fixed_lanes) != world.fixed_lanes) {
    refuse("this world plays exactly {} side by side, so envs cannot be {}", world.fixed_lanes,
           *given.envs);
  }
  if (world.fixed_lanes > 0) given.envs = world.fixed_lanes;
  if (given.trace > 0 && given.envs > 1)
    refuse("trace follows one episode at a time, so envs cannot be {}", *given.envs);
  if (given.trace > 0) given.envs = 1;
  if (world.one_copy && world.fixed_lanes > 1) {
    if (given.eval_every.value_or(0) > 0 || given.stop_at) {
      refuse(
          "evaluating would cut into the training episodes of this world. Give a way to make more "
          "copies of it");
    }
    given.eval_every = 0;
  }
  if (given.stop_at && given.eval_every == 0)
    refuse("stop_at needs evaluations, so eval_every cannot be 0");
  if (given.train_every == 0) refuse("with train_every 0 nothing would be learned");
  return run::choose_settings(api::with_absolute_paths(std::move(given)), world.spaces,
                              world.traits);
}

/// A run that starts from a saved network takes its shape, unless told otherwise.
Settings shaped_like(const Run& earlier, Settings given) {
  if (!given.algo) given.algo = earlier.settings.algo;
  const bool same_family =
      !given.algo || is_table(*given.algo) == is_table(earlier.settings.algo.value_or(Algo::q));
  if (!same_family) return given;
  const Settings& shape = earlier.settings;
  return overlay({.bins = shape.bins,
                  .hidden = shape.hidden,
                  .cnn = shape.cnn,
                  .layer_norm = shape.layer_norm,
                  .normalize = shape.normalize},
                 given);
}

/// A log has its own order of states and actions, and only those that it met.
void check_numbers_alike(const Spaces& own, const WorldSpec& world) {
  if (own.features.empty() || !own.same_shape(world.spaces)) return;
  bool is_alike = own.size == 0 || own.size == std::ssize(own.features);
  for (State s = 0; s < own.states; ++s)
    is_alike &= own.state_label(s) == world.spaces.state_label(s);
  for (Action a = 0; a < own.actions; ++a)
    is_alike &= own.action_label(a) == world.spaces.action_label(a);
  if (!is_alike) {
    refuse("init_from names a policy whose log numbers the states or actions otherwise than {}",
           world.name);
  }
}

void score(Run& trained, const WorldSpec& world, const run::Evidence& evidence) {
  Result& result = *trained.result;
  const Settings& settings = trained.settings;
  result.eval = run::play(*trained.policy, world, *settings.eval_episodes,
                          stream_seed(*settings.seed, Stream::final_evaluation), {},
                          {.gamma = settings.gamma});
  result.value =
      world.model ? run::learned_start_value(*trained.policy, *world.model) : result.eval->value;
  if (result.optimal_value)
    result.policy_value = run::true_start_value(*trained.policy, *world.model, *settings.gamma);
  if (!result.policy_value) result.optimal_value.reset();
  for (Warning& doubt : run::diagnose(trained, world, evidence))
    result.warnings.push_back(std::move(doubt));
}

}  // namespace

Run train(const WorldSpec& spec, const Settings& settings, const Callback& callback) {
  for (const Field& field : fields()) {
    if (field.group == Field::Group::log && field.text(settings))
      refuse("train does not use {}, which is for fit. Leave it out", field.name);
  }
  const auto resumed = run_to_resume(settings);
  if (resumed && resumed->world != spec.name) {
    refuse("the run in {} is on {}, not {}", *settings.out, resumed->world, spec.name);
  }
  Settings given = resumed ? resumed->settings : settings;
  api::check_is_for_one_run(spec, given);
  std::optional<Run> earlier;
  if (given.init_from && !(resumed && run::has_checkpoint(*given.out))) {
    earlier = load(*given.init_from);
    check_numbers_alike(earlier->policy->spaces(), spec);
    if (earlier->settings.pixels == true && !spec.spaces.image) {
      refuse("init_from names a policy that sees the grid as an image. Add --pixels");
    }
    given = shaped_like(*earlier, given);
  }

  // Whatever can be refused is refused before a folder is made.
  const WorldSpec world = api::with_time_limit(spec, given);
  Run trained{world.name, choose_for(world, given)};
  const Settings& chosen = trained.settings;
  if (is_table(*chosen.algo)) run::check_floats_suffice(world, *chosen.gamma);
  const std::optional<double> optimal_value = run::optimal_start_value(world, *chosen.gamma);
  auto learner = run::make_learner(world.spaces, world.traits, chosen);
  if (earlier) run::start_from(*learner, *earlier->policy);

  std::optional<run::Folder> folder;
  if (chosen.out)
    folder.emplace(*chosen.out, resumed ? run::Folder::Use::resume : run::Folder::Use::create);
  run::Loop loop(world, chosen, std::move(learner), folder ? &*folder : nullptr);
  if (resumed) loop.resume();
  run::Evidence evidence;
  run::with_recorder(chosen.record, world.spaces, [&](run::Recorder* recorder) {
    if (folder) folder->write_settings(trained);
    run::Loop::Outcome outcome = loop.run(callback, recorder);
    trained.policy = std::move(outcome.policy);
    trained.result = std::move(outcome.result);
    trained.records = std::move(outcome.records);
    evidence = outcome.evidence;
  });
  trained.result->optimal_value = optimal_value;
  if (trained.result->stopped != Stopped::interrupted) score(trained, world, evidence);
  trained.records.result = run::to_json(trained) + '\n';
  if (folder) folder->write_records({.result = trained.records.result});
  return trained;
}

Run api::train(std::string_view world, const Settings& settings, const Callback& callback,
               const Hooks& hooks) {
  check(settings);
  const auto resumed = run_to_resume(settings);
  if (world.empty() && !resumed) {
    if (settings.resume) refuse("there is no run to resume in {}", settings.out.value_or(""));
    refuse("name a world, as in 'qlearn train CartPole-v1'. 'qlearn list' names the built-in ones");
  }
  const Settings& shaping = resumed ? resumed->settings : settings;
  return qlearn::train(open_world(world.empty() ? resumed->world : world, shaping, hooks), settings,
                       callback);
}

Run train(std::string_view world, const Settings& settings, const Callback& callback) {
  return api::train(world, settings, callback, {});
}

}  // namespace qlearn
