#pragma once

#include <functional>
#include <vector>

#include "core/bootstrap.hpp"
#include "qlearn/policy.hpp"
#include "qlearn/results.hpp"
#include "qlearn/settings.hpp"
#include "qlearn/world.hpp"

namespace qlearn::api {

/// Two policies' undiscounted returns, episode by episode.
struct Comparison {
  std::vector<double> own, other;
  double own_mean = 0, other_mean = 0;
  Interval lead{};  ///< The 95% interval of the mean of `own - other`.
  std::vector<Warning> warnings;
};

/// Plays each of `settings.eval_episodes` seeds with both policies, so that the luck of the start,
/// and of whatever else does not hang on the actions, cancels out of their difference.
Comparison compare(const Policy& own, const Policy& other, WorldSpec world,
                   const Settings& settings, const std::function<void()>& poll);

}  // namespace qlearn::api
