#include "run/warnings.hpp"

#include <fmt/format.h>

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

}  // namespace qlearn::run
