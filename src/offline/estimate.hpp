#pragma once

#include <cmath>
#include <cstdint>

#include "core/statistics.hpp"
#include "qlearn/results.hpp"

namespace qlearn::offline {

/// With fewer episodes than this, a standard error is itself too uncertain to build an interval on.
inline constexpr int enough_episodes = 20;

/// `samples` is how many values the standard error was taken from, if not from each episode.
inline Estimate estimate_of(double mean, double standard_error, double episodes,
                            std::int64_t samples = 0) {
  if (!std::isfinite(mean)) return {};
  if (episodes < enough_episodes || !std::isfinite(standard_error)) return {mean};
  const double reach =
      student_t_95(samples > 0 ? samples : std::llround(episodes)) * standard_error;
  return {mean, mean - reach, mean + reach};
}

}  // namespace qlearn::offline
