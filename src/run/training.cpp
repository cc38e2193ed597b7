#include "run/training.hpp"

#include <algorithm>

#include "core/fields.hpp"
#include "core/flush_denormals.hpp"
#include "core/streams.hpp"

namespace qlearn::run {

Training::Training(const WorldSpec& world, const Settings& settings,
                   std::unique_ptr<Learner> learner)
    : seed_(*settings.seed),
      flushes_denormals_(!world.traits.costly),
      learner_(std::move(learner)),
      episodes_(world, static_cast<int>(*settings.envs), stream_seed(seed_, Stream::world),
                world.traits.time_limit),
      witness_(*settings.gamma, world.spaces.actions,
               is_table(*settings.algo) && !world.traits.costly) {}

void Training::advance(Until until) {
  const FlushDenormals flush(flushes_denormals_);
  do {
    take_round(lanes());
  } while (totals_.steps < until.steps && totals_.episodes < until.episodes &&
           !(until.converged && learner_->converged()));
}

void Training::finish_at(std::int64_t steps) {
  const FlushDenormals flush(flushes_denormals_);
  while (totals_.steps < steps) take_round(steps - totals_.steps);
}

void Training::take_round(std::int64_t most_steps) {
  learner_->act(episodes_.now(), {0, lanes()}, episodes_.actions());
  episodes_.step();
  witness_.see(episodes_, *learner_);

  // The learner takes each run of lanes that made a real transition: usually all, in one call.
  const Transitions transitions = episodes_.transitions();
  const auto ends = transitions.outcomes.ends.begin();
  int lane = 0;
  for (; lane < lanes() && most_steps > 0; ++lane) {
    const int begin = lane;
    lane = static_cast<int>(std::min<std::int64_t>(lanes(), begin + most_steps));
    if (episodes_.restarts_by_stepping())
      lane = std::find(ends + begin, ends + lane, End::restarted) - ends;
    if (lane > begin) learner_->observe(transitions, {begin, lane});
    if (recorder_ != nullptr) recorder_->add(transitions, {begin, lane});
    totals_.steps += lane - begin;
    most_steps -= lane - begin;
  }

  episodes_.move_on([&](const Episodes::Finished& episode) {
    if (episode.end == End::restarted) {
      learner_->abandon(episode.lane);
      if (recorder_ != nullptr) recorder_->restart(episode.lane);
    }
    if (episode.lane >= lane - 1 && most_steps == 0) return;
    ++totals_.episodes;
    totals_.terminations += episode.end == End::terminated ? 1 : 0;
    totals_.episode_steps += episode.length;
    totals_.episode_rewards += episode.total_reward;
  });
}

void Training::restart() {
  episodes_.reopen(stream_seed(seed_, Stream::world, totals_.steps));
  for (int lane = 0; lane < lanes(); ++lane) learner_->abandon(lane);
  if (recorder_ != nullptr) recorder_->restart();
}

bool Training::keep(Archive& archive) {
  archive("totals", totals_);
  archive.part("witness", witness_);
  archive.part("learner", *learner_);
  if (archive.has("episodes.clock") && episodes_.keep(archive)) return true;
  if (archive.restoring()) restart();
  return false;
}

}  // namespace qlearn::run
