#include "run/warnings.hpp"

#include <cmath>

#include <fmt/format.h>

#include "core/fields.hpp"
#include "core/text.hpp"

namespace qlearn::run {

std::vector<Warning> doubts_about(const Score& score) {
  std::vector<Warning> doubts;
  if (score.cut > 0) {
    doubts.push_back(
        {"episodes-cut",
         fmt::format(
             "{} of {} greedy episodes did not end and were cut, so the score is not that of "
             "whole episodes. Train longer, or set max_episode_steps if the task has no end.",
             score.cut, score.episodes)});
  }
  if (score.guessed > 0) {
    doubts.push_back(
        {"unexplored",
         fmt::format(
             "{} of {} greedy episodes met a state that the table never acted in, and had to "
             "guess. Train longer, or explore more.",
             score.guessed, score.episodes)});
  }
  if (score.unseen > 0) {
    doubts.push_back(
        {"no-data",
         fmt::format("{} of {} episodes were cut at a state that the log has no data on, so the "
                     "score is not that of whole episodes. Fit a log that covers more.",
                     score.unseen, score.episodes)});
  }
  return doubts;
}

std::vector<Warning> doubts_about(const Result& result, const WorldSpec& world,
                                  const Settings& chosen) {
  const Score& score = *result.eval;
  std::vector<Warning> doubts = doubts_about(score);

  const double shortfall = result.optimal_value ? *result.optimal_value - *result.policy_value : 0;
  const bool is_near_best =
      result.optimal_value && shortfall <= 0.01 * std::abs(*result.optimal_value) + 1e-9;
  if (result.optimal_value && !is_near_best) {
    const bool on_policy = chosen.algo == Algo::sarsa || chosen.algo == Algo::expected_sarsa;
    doubts.push_back(
        {"not-optimal",
         fmt::format("The policy is worth {:.6g} from the start, and the best is worth {:.6g}. {}",
                     *result.policy_value, *result.optimal_value,
                     on_policy ? "SARSA allows for its own exploring; lower epsilon, or use algo q."
                               : "Train longer or explore more, or use solve.")});
  }

  const auto bar = chosen.stop_at ? chosen.stop_at : world.traits.reward_threshold;
  if (result.stopped == Stopped::budget && is_table(*chosen.algo) && !chosen.bins) {
    const bool alpha_stays =
        chosen.alpha->kind == Alpha::Kind::constant && !world.traits.deterministic;
    doubts.push_back(
        {"not-converged",
         fmt::format("The values had not settled after {} steps. {}", with_commas(result.steps),
                     alpha_stays ? "A constant alpha never averages out chance; leave alpha unset."
                                 : "Resume with a larger steps.")});
  } else if (bar && score.mean < *bar && !is_near_best && !result.optimal_value) {
    doubts.push_back(
        {"not-converged", fmt::format("The mean return of {:.6g} is below the threshold of {:.6g}. "
                                      "Resume with a larger steps.",
                                      score.mean, *bar)});
  }
  return doubts;
}

}  // namespace qlearn::run
