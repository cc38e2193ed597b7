#include "api/sweep.hpp"

#include <algorithm>
#include <array>
#include <filesystem>

#include "core/fail.hpp"
#include "core/fields.hpp"
#include "core/text.hpp"
#include "qlearn/verbs.hpp"
#include "run/combinations.hpp"
#include "run/learners.hpp"
#include "run/pool.hpp"
#include "run/ranking.hpp"
#include "run/sweep_folder.hpp"

namespace qlearn {
namespace {

using api::Many;
using WorldOpener = std::function<WorldSpec(const Settings&)>;

constexpr std::int64_t usual_seeds = 5;

/// The stored settings with those that a resumed sweep may change.
Settings resumed_plan(const Settings& stored, const Settings& asked) {
  constexpr auto free = std::to_array<std::string_view>(
      {"seeds", "steps", "threads", "ray", "checkpoint_every", "out", "resume"});
  for (const Field& field : fields()) {
    const auto text = field.text(asked);
    if (!text || text == field.text(stored) || std::ranges::contains(free, field.name)) continue;
    refuse("resumed runs keep their {} ({}), so it cannot be {}. To change it, choose a new folder",
           field.name, field.text(stored).value_or("not set"), *text);
  }
  if (asked.seeds && asked.seeds < stored.seeds) {
    refuse("these runs have {} seeds already, and none may be left out. Ask for that many or more",
           *stored.seeds);
  }
  return overlay(stored, asked);
}

Settings plan_of(Many kind, const Settings& given, const std::optional<run::SettingsFile>& stored) {
  const Settings asked = api::with_absolute_paths(given);
  Settings plan = overlay({.seed = 0, .seeds = usual_seeds},
                          stored ? resumed_plan(stored->settings, asked) : asked);
  if (!plan.out) refuse("many runs need a folder. Set out");
  if (plan.trace > 0) refuse("a trace follows one run. Trace one seed on its own");
  if (plan.record) refuse("many runs cannot share one record. Record one seed on its own");
  if (kind == Many::seeds && plan.vary) refuse("train does not vary settings. Use sweep");
  if (kind == Many::sweep && !plan.vary) refuse("name what to vary, as in --vary gamma=0.9,0.99");
  if (*plan.seed > INT64_MAX - 2 * *plan.seeds) refuse("seed is too large to count up from");
  return plan;
}

/// Trains the runs of a plan that are not finished yet.
class Sweeper {
 public:
  Sweeper(Settings plan, WorldOpener open, const SweepCallback& callback)
      : plan_(std::move(plan)), open_(std::move(open)), callback_(callback) {}

  /// The combination's runs as their folders stand. Refuses settings that no run would take.
  Seeds look_up(const run::Combination& combination, std::int64_t first_seed) {
    Seeds seeds{combination};
    for (std::int64_t seed = first_seed; seed < first_seed + *plan_.seeds; ++seed) {
      const Settings settings = settings_of(combination, seed);
      const SeedRun& run = seeds.runs.emplace_back(run::read_seed_run(settings));
      if (run.steps > settings.steps.value_or(INT64_MAX)) {
        refuse("the run in {} has taken {} steps already. Ask for more than that", run.folder,
               with_commas(run.steps));
      }
    }
    const auto [world, settings] = job_of(combination, first_seed);
    api::check_is_for_one_run(*world, settings);
    if (!settings.init_from) run::choose_settings(settings, world->spaces, world->traits);
    return seeds;
  }

  run::Job job_of(const run::Combination& combination, std::int64_t seed) {
    Settings settings = settings_of(combination, seed);
    Settings shape = api::world_settings(settings);
    shape.max_episode_steps = settings.max_episode_steps;
    auto known = std::ranges::find(worlds_, shape, &run::Job::settings);
    if (known == worlds_.end())
      known = worlds_.insert(known, {std::make_shared<WorldSpec>(open_(settings)), shape});
    return {known->world, std::move(settings)};
  }

  /// `runs_to_follow` only goes into the progress.
  void train(std::span<Seeds> all, run::Pool& pool, std::int64_t runs_to_follow) {
    std::vector<run::Job> jobs;
    std::vector<SeedRun*> runs;
    for (Seeds& seeds : all) {
      for (SeedRun& run : seeds.runs) {
        if (run.mean) continue;
        jobs.push_back(job_of(seeds.varied, run.seed));
        runs.push_back(&run);
      }
    }
    runs_ += std::ssize(all) * *plan_.seeds;
    if (!jobs.empty()) pool.start(jobs);
    for (std::int64_t left = std::ssize(jobs); left > 0;) {
      if (!is_interrupted && callback_ && !callback_(runs_ - left, runs_ + runs_to_follow)) {
        is_interrupted = true;
        pool.interrupt();
      }
      const auto ending = pool.wait();
      if (!ending) continue;
      --left;
      if (ending->error.empty())
        *runs[ending->job] = run::read_seed_run(jobs[ending->job].settings);
      runs[ending->job]->error = ending->error;
      met_only_bad_input &= ending->is_bad_input;
    }
    std::ranges::for_each(all, run::summarise);
  }

  bool is_interrupted = false;
  bool met_only_bad_input = true;

 private:
  Settings settings_of(const run::Combination& combination, std::int64_t seed) const {
    Settings settings = run::with_combination(plan_, combination);
    settings.vary = settings.ray = std::nullopt;
    settings.seeds = std::nullopt;
    settings.seed = seed;
    settings.threads = 1;
    settings.out = std::filesystem::path(*plan_.out) / run::folder_name(combination, seed);
    settings.resume = true;
    return settings;
  }

  Settings plan_;
  WorldOpener open_;
  const SweepCallback& callback_;
  std::vector<run::Job> worlds_;  ///< Each with the settings that shaped it.
  std::int64_t runs_ = 0;
};

std::unique_ptr<run::Pool> pool_for(const WorldSpec& world, const Settings& plan,
                                    const api::Hooks& hooks) {
  auto threads = run::thread_pool(world.one_copy ? 1 : run::side_by_side(plan),
                                  [](const run::Job& job, const Callback& callback) {
                                    train(*job.world, job.settings, callback);
                                  });
  if (hooks.open_pool) return hooks.open_pool(plan, std::move(threads));
  if (plan.ray) {
    refuse(
        "Ray needs the qlearn command of the Python package: run pip install '.[ray]' in qlearn's "
        "source folder");
  }
  return threads;
}

Sweep carry_out(const Settings& plan, const std::optional<run::SettingsFile>& stored,
                WorldOpener open, const SweepCallback& callback, const api::Hooks& hooks) {
  // Whatever can be refused is refused before a folder is made.
  Sweeper sweeper(plan, std::move(open), callback);
  Sweep sweep{*plan.out};
  for (const run::Combination& combination : run::combinations_of(plan))
    sweep.ranking.push_back(sweeper.look_up(combination, *plan.seed));
  const auto world = sweeper.job_of(sweep.ranking.front().varied, *plan.seed).world;
  sweep.world = world->name;
  if (stored && stored->world != sweep.world)
    refuse("the runs in {} are on {}, not {}", sweep.folder, stored->world, sweep.world);

  const run::SweepFolder folder({sweep.world, plan}, stored.has_value());
  const auto pool = pool_for(*world, plan, hooks);
  sweeper.train(sweep.ranking, *pool, plan.vary ? *plan.seeds : 0);
  run::rank(sweep.ranking);
  const Seeds& best = sweep.ranking.front();
  if (!best.iqm && !sweeper.is_interrupted) {
    const std::string& error = best.runs.front().error;
    if (sweeper.met_only_bad_input) refuse("{}", error);
    fail("every run failed. In {}: {}", best.runs.front().folder, error);
  }
  if (plan.vary && !sweeper.is_interrupted) {
    // The best of many scores is partly luck, which fresh seeds do not share.
    sweep.winner = sweeper.look_up(best.varied, *plan.seed + *plan.seeds);
    sweeper.train({&*sweep.winner, 1}, *pool, 0);
  }
  sweep.interrupted = sweeper.is_interrupted;
  sweep.warnings = run::doubts_about(sweep);
  folder.write_summary(sweep);
  return sweep;
}

Sweep train_many_in(const WorldSpec& world, Many kind, const Settings& settings,
                    const SweepCallback& callback) {
  check(settings);
  const auto stored = run::plan_to_resume(settings);
  const Settings plan = plan_of(kind, settings, stored);
  const auto as_given = [&](const Settings& varied) {
    if (api::world_settings(varied) != api::world_settings(plan))
      refuse("this world is shaped already. To vary its settings, give its name");
    return world;
  };
  return carry_out(plan, stored, as_given, callback, {});
}

}  // namespace

bool api::asks_for_many(const Settings& settings) {
  return settings.seeds || settings.vary || run::plan_to_resume(settings);
}

void api::check_is_for_one_run(const WorldSpec& world, const Settings& settings) {
  if (settings.seeds || settings.vary)
    refuse("train makes one run. Leave seeds and vary out, or call train_seeds or sweep");
  if (settings.workers && *settings.workers > world.fixed_lanes) {
    refuse(
        "workers are for a slow Python environment, and {} runs in the engine itself. Leave "
        "workers out. To use more cores, train several seeds",
        world.name);
  }
  if (settings.ray && !settings.workers)
    refuse("ray has nothing to share out. Add seeds for many runs, or workers for a slow world");
}

Sweep api::train_many(Many kind, std::string_view world, const Settings& settings,
                      const SweepCallback& callback, const Hooks& hooks) {
  check(settings);
  const auto stored = run::plan_to_resume(settings);
  if (world.empty() && !stored) {
    if (settings.resume) refuse("there are no runs to resume in {}", settings.out.value_or(""));
    refuse("name a world. 'qlearn list' names the built-in ones");
  }
  const std::string name(world.empty() ? stored->world : world);
  const auto by_name = [&](const Settings& varied) { return open_world(name, varied, hooks); };
  return carry_out(plan_of(kind, settings, stored), stored, by_name, callback, hooks);
}

Sweep train_seeds(const WorldSpec& world, const Settings& settings, const SweepCallback& callback) {
  return train_many_in(world, Many::seeds, settings, callback);
}

Sweep train_seeds(std::string_view world, const Settings& settings, const SweepCallback& callback) {
  return api::train_many(Many::seeds, world, settings, callback, {});
}

Sweep sweep(const WorldSpec& world, const Settings& settings, const SweepCallback& callback) {
  return train_many_in(world, Many::sweep, settings, callback);
}

Sweep sweep(std::string_view world, const Settings& settings, const SweepCallback& callback) {
  return api::train_many(Many::sweep, world, settings, callback, {});
}

}  // namespace qlearn
