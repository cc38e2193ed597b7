#include "run/loop.hpp"

#include <algorithm>
#include <utility>

#include "core/fields.hpp"
#include "core/text.hpp"
#include "run/fingerprint.hpp"
#include "run/learners.hpp"

namespace qlearn::run {
namespace {

constexpr double chunk_seconds = 0.05;

double seconds_since(std::chrono::steady_clock::time_point start) {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

bool has_set_length(const Settings& settings) {
  return settings.steps || settings.episodes;
}

std::int64_t last_step_of(const WorldSpec& world, const Settings& settings) {
  if (has_set_length(settings)) return settings.steps.value_or(INT64_MAX);
  return step_budget(world.spaces, world.traits, settings);
}

std::optional<double> bar_of(const WorldSpec& world, const Settings& settings) {
  if (settings.stop_at || has_set_length(settings) || is_table(*settings.algo))
    return settings.stop_at;
  return world.traits.reward_threshold;
}

}  // namespace

Loop::Loop(const WorldSpec& world, const Settings& chosen, std::unique_ptr<Learner> learner,
           const Folder* folder)
    : world_(world),
      settings_(chosen),
      folder_(folder),
      stops_by_itself_(!has_set_length(chosen)),
      last_step_(last_step_of(world, chosen)),
      training_(world, chosen, std::move(learner)),
      judge_(world, chosen, bar_of(world, chosen)),
      history_(world),
      fingerprint_(folder == nullptr ? 0 : fingerprint_of(world, chosen)) {}

Stopped Loop::train(const Callback& callback) {
  auto saved_at = Clock::now();
  auto reported_at = saved_at;
  while (true) {
    history_.record_if_due(training_.learner(), training_.totals().steps);
    if (const auto reason = reason_to_stop()) return *reason;
    train_chunk();
    const std::int64_t steps = training_.totals().steps;
    if (steps >= metrics_.next_due()) metrics_.record(training_);
    if (steps >= judge_.next_due() && (!world_.one_copy || training_.is_between_episodes()))
      evaluate();

    if (*settings_.checkpoint_every > 0 && seconds_since(saved_at) >= *settings_.checkpoint_every) {
      save_checkpoint();
      save_policy(*policy());
      saved_at = Clock::now();
    }
    if (callback && (seconds_since(reported_at) >= chunk_seconds / 2 || judge_.has_judged(steps))) {
      reported_at = Clock::now();
      if (const Order order = callback(progress()); order != Order::go_on) {
        return order == Order::stop ? Stopped::callback : Stopped::interrupted;
      }
    }
  }
}

Loop::Outcome Loop::run(const Callback& callback, Recorder* recorder) {
  training_.record_to(recorder);
  Stopped stopped{};
  try {
    stopped = train(callback);
  } catch (...) {
    if (judge_.best()) save_policy(*judge_.best());
    throw;
  }

  // What follows the checkpoint belongs to this ending alone. A longer run never did it.
  save_checkpoint();
  if (stopped == Stopped::steps || stopped == Stopped::budget) training_.finish_at(last_step_);
  const Totals& totals = training_.totals();
  metrics_.record(training_);
  if (judge_.best() && !judge_.has_judged(totals.steps) && stopped != Stopped::interrupted)
    evaluate();
  auto kept = policy();
  save_policy(*kept);

  const Learner& learner = training_.learner();
  Result result{totals.steps, totals.episodes, learner.stats().updates, train_seconds_, stopped};
  result.threshold = settings_.stop_at ? settings_.stop_at : world_.traits.reward_threshold;
  result.trace = learner.trace();
  if (totals.episodes > 0)
    result.train_mean = totals.episode_rewards / static_cast<double>(totals.episodes);
  if (lost_episodes_) {
    result.warnings.push_back(
        {"episodes-restarted",
         "This world cannot be saved, so its episodes started anew on resuming. "
         "The result may differ a little from an unbroken run's."});
  }
  return {std::move(kept),
          std::move(result),
          records(),
          {totals, training_.witness().seen(), learner.stats(), learner.converged()}};
}

std::optional<Stopped> Loop::reason_to_stop() const {
  const Totals& totals = training_.totals();
  if (judge_.has_passed(totals.steps)) return Stopped::threshold;
  if (stops_by_itself_ && training_.learner().converged()) return Stopped::converged;
  if (settings_.episodes && totals.episodes >= *settings_.episodes) return Stopped::episodes;
  if (last_step_ - totals.steps < training_.lanes())
    return stops_by_itself_ ? Stopped::budget : Stopped::steps;
  return std::nullopt;
}

void Loop::train_chunk() {
  const Totals before = training_.totals();
  Training::Until until{
      .steps = std::min({before.steps + chunk_steps_, metrics_.next_due(), history_.next_due(),
                         last_step_ - training_.lanes() + 1}),
      .episodes = settings_.episodes.value_or(INT64_MAX),
      .converged = stops_by_itself_};
  if (before.steps < judge_.next_due()) {
    until.steps = std::min(until.steps, judge_.next_due());
  } else {
    until.episodes = before.episodes + 1;  // An evaluation is waiting for the world to be free.
  }
  const auto start = Clock::now();
  training_.advance(until);
  const double seconds = seconds_since(start);
  train_seconds_ += seconds;

  const auto steps = static_cast<double>(training_.totals().steps - before.steps);
  chunk_steps_ = static_cast<std::int64_t>(
      std::clamp(steps * chunk_seconds / (seconds + 1e-9), 1.0, 4.0 * chunk_steps_ + 1));
  chunk_steps_ = std::min<std::int64_t>(chunk_steps_, 1'000'000'000);
}

void Loop::evaluate() {
  metrics_.record(training_, judge_.judge(training_.learner().policy(), training_.totals().steps));
  if (world_.one_copy) training_.restart();
}

std::shared_ptr<const StoredPolicy> Loop::policy() const {
  const bool takes_best = judge_.best() && !judge_.has_passed(training_.totals().steps) &&
                          (!is_table(*settings_.algo) || settings_.bins);
  return takes_best ? judge_.best() : training_.learner().policy();
}

Progress Loop::progress() {
  const Totals& totals = training_.totals();
  Progress now{.steps = totals.steps,
               .episodes = totals.episodes,
               .train_seconds = train_seconds_,
               .epsilon = training_.learner().stats().epsilon,
               .train_mean = metrics_.train_mean(),
               .eval_mean = metrics_.eval_mean(),
               .new_metrics = metrics_.csv(std::exchange(reported_rows_, metrics_.rows()))};
  if (!stops_by_itself_) {
    now.share_done = std::max(static_cast<double>(totals.steps) / static_cast<double>(last_step_),
                              static_cast<double>(totals.episodes) /
                                  static_cast<double>(settings_.episodes.value_or(INT64_MAX)));
  }
  return now;
}

void Loop::save_checkpoint() {
  if (folder_ == nullptr) return;
  training_.learner()
      .policy();  // Throws if the values have diverged, so the last good state stays.
  Archive archive;
  keep(archive);
  folder_->write_checkpoint(archive);
}

void Loop::save_policy(const Policy& policy) const {
  if (folder_ == nullptr) return;
  folder_->write_policy(policy);
  folder_->write_records(records());
}

void Loop::resume() {
  folder_->read_checkpoint([&](Archive& archive) { keep(archive); });
  if (training_.totals().steps > last_step_ && settings_.steps) {
    refuse("the run has taken {} steps already. Ask for more than that",
           with_commas(training_.totals().steps));
  }
}

void Loop::keep(Archive& archive) {
  const std::uint64_t present = fingerprint_;
  archive("fingerprint", fingerprint_);
  if (fingerprint_ != present)
    refuse("the world or the stored settings have changed since it was saved");
  archive("train_seconds", train_seconds_);
  lost_episodes_ |= !training_.keep(archive) && archive.restoring();
  archive.part("judge", judge_);
  archive.part("metrics", metrics_);
  archive.part("history", history_);
}

}  // namespace qlearn::run
