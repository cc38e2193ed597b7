#include <algorithm>
#include <chrono>
#include <cmath>

#include "core/fields.hpp"
#include "deep/deep.hpp"
#include "offline/estimate.hpp"
#include "offline/study.hpp"

namespace qlearn::offline {
namespace {

std::int64_t count_steps(const Log& log, Folds seen) {
  std::int64_t count = 0;
  for (const Move& move : log.moves) count += seen.has(move.fold) ? move.count : 0;
  return count;
}

/// Each move of the target network lets values see one step further. This many leave out under 1%
/// of a discounted value, and allow for episodes that outlast the logged ones.
std::int64_t target_moves_needed(const Log& log, double gamma) {
  double horizon = 1 / (1 - gamma);
  if (log.assessment.log.cut == 0 || gamma == 1)
    horizon = std::min(horizon, static_cast<double>(log.longest_episode));
  return std::llround(5 * horizon);
}

Settings usual_for(const Log& log, const Settings& given) {
  constexpr std::int64_t updates_a_move = 40;
  const std::int64_t moves = target_moves_needed(log, *given.gamma);
  const std::int64_t steps = updates_a_move * std::clamp<std::int64_t>(moves, 500, 5000);
  Settings usual{.steps = given.steps.value_or(steps), .cql = 1};
  if (given.tau.value_or(1) == 1)
    usual.target_every = std::clamp<std::int64_t>(*usual.steps / moves, updates_a_move, 250);
  return usual;
}

class NetworkStudy final : public Study {
 public:
  NetworkStudy(const Log& log, const Settings& settings, const Callback& callback)
      : log_(log), settings_(settings), callback_(callback) {}

  void learn(Fitted& fitted) override {
    planned_ = (1 + 2 * folds) * *settings_.steps;
    const auto learner =
        filled(deep::make_learner(log_.spaces, sized(Folds::all()), 1), Folds::all());
    const auto start = std::chrono::steady_clock::now();
    try {
      train(*learner);
    } catch (const Interrupted&) {
      fitted.interrupted = true;
    }
    fitted.train_seconds =
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    fitted.updates = learner->stats().updates;
    fitted.run.policy = learner->policy();
  }

  Choices cross_fit(Assessment& assessment) override {
    if (!can_estimate(assessment)) return {};
    Choices choices;
    Mean values;
    for (int fold = 0; fold < folds; ++fold) {
      const Folds rest = Folds::without(fold);
      const auto learner = filled(deep::make_learner(log_.spaces, sized(rest), 1), rest);
      train(*learner);
      const auto policy = learner->policy();
      choices[fold] = choices_of(*policy, log_);
      values.add(value_in(fold, *policy, choices[fold]));
    }
    report(values, assessment);
    return choices;
  }

  void assess(const std::vector<Action>& choices, const Policy& policy,
              Assessment& assessment) override {
    if (!can_estimate(assessment)) return;
    planned_ = folds * *settings_.steps;
    Mean values;
    for (int fold = 0; fold < folds; ++fold) values.add(value_in(fold, policy, choices));
    report(values, assessment);
  }

 private:
  Settings sized(Folds seen) const {
    Settings settings = settings_;
    settings.buffer_size = count_steps(log_, seen);
    return settings;
  }

  std::unique_ptr<Learner> filled(std::unique_ptr<Learner> learner, Folds seen) const {
    Observations from(log_.spaces, 1);
    Outcomes outcomes(log_.spaces, 1);
    for (const Move& move : log_.moves) {
      if (!seen.has(move.fold)) continue;
      // Where an episode went on to no one knows where, the best guess is where it was.
      from.set(0, log_.observation(move.state));
      outcomes.next.set(0, log_.observation(move.next == no_state ? move.state : move.next));
      outcomes.rewards[0] = static_cast<float>(move.rewards / move.count);
      outcomes.ends[0] = move.ends ? End::terminated : End::truncated;
      const Action action = move.action;
      for (std::uint32_t i = 0; i < move.count; ++i)
        learner->observe({from, {&action, 1}, outcomes}, {0, 1});
    }
    return learner;
  }

  void train(Learner& learner) {
    constexpr std::int64_t chunk = 64;
    for (std::int64_t left = *settings_.steps; left > 0; left -= chunk) {
      learner.learn(std::min(left, chunk));
      done_ += std::min(left, chunk);
      const Progress progress{.steps = done_, .share_done = static_cast<double>(done_) / planned_};
      if (callback_ && callback_(progress) != Order::go_on) throw Interrupted();
    }
  }

  /// Fitted Q evaluation on one fold.
  double value_in(int fold, const Policy& policy, const std::vector<Action>& choices) {
    const Folds seen = Folds::only(fold);
    const std::shared_ptr<const Policy> borrowed(std::shared_ptr<void>(), &policy);
    const auto critic = filled(deep::make_evaluator(log_.spaces, sized(seen), 1, borrowed), seen);
    train(*critic);
    std::vector<float> q(log_.spaces.actions);
    double total = 0;
    for (const Start& start : log_.starts) {
      if (start.fold != fold) continue;
      critic->q_values(log_.observation(start.state), q);
      total += start.count * q[std::max(choices[start.state], 0)];
    }
    return total / count_episodes(log_, seen);
  }

  bool can_estimate(Assessment& assessment) const {
    for (int fold = 0; fold < folds; ++fold) {
      if (count_episodes(log_, Folds::only(fold)) > 0 && count_steps(log_, Folds::only(fold)) > 0)
        continue;
      assessment.warnings.push_back(
          {"no-estimate",
           "The log has too few episodes to hold some out, so there is no estimate."});
      return false;
    }
    return true;
  }

  void report(const Mean& values, Assessment& assessment) const {
    assessment.estimate =
        estimate_of(values.value(), values.standard_error(), assessment.log.episodes, folds);
    const double updates_needed = static_cast<double>(target_moves_needed(log_, *settings_.gamma)) *
                                  static_cast<double>(*settings_.target_every) / *settings_.tau;
    if (static_cast<double>(*settings_.steps) >= 0.8 * updates_needed) return;
    assessment.estimate = {assessment.estimate.mean};
    assessment.warnings.push_back(
        {"few-updates",
         fmt::format("Values have had too few updates to take in all that follows, so the estimate "
                     "leaves out later rewards and has no interval. Add --steps {:.0f}, or lower "
                     "gamma.",
                     std::ceil(updates_needed))});
  }

  const Log& log_;
  const Settings& settings_;
  const Callback& callback_;
  std::int64_t done_ = 0, planned_ = 1;
};

}  // namespace

std::unique_ptr<Study> network_study(const Log& log, Settings& settings, const Callback& callback) {
  if (settings.min_count || settings.pessimism) {
    refuse(
        "this log's states hold amounts, so they go to a network, which does not use {}. Raise cql "
        "instead, or read the numbers as categories with --categorical all",
        settings.min_count ? "min_count" : "pessimism");
  }
  const Settings fixed{.algo = Algo::dqn,
                       .train_every = 0,
                       .buffer_size = count_steps(log, Folds::all()),
                       .n_step = 1};
  // A log is learned once for each fold, so its network is the quick one.
  settings = overlay({.hidden = {{64, 64}}, .dueling = false}, settings);
  settings = overlay(overlay(usual_for(log, settings), settings), fixed);
  settings = deep::choose_settings(settings, log.spaces, {});
  return std::make_unique<NetworkStudy>(log, settings, callback);
}

}  // namespace qlearn::offline
