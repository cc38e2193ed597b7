#pragma once

#include <cmath>
#include <functional>
#include <span>
#include <vector>

#include "qlearn/spaces.hpp"
#include "worlds/model.hpp"

namespace qlearn::plan {

struct Solution {
  /// 0 at an end, and -infinity where no policy can avoid paying for ever.
  std::vector<double> values;
  /// Indexed `[state * actions + action]`; -infinity where the action is not allowed.
  std::vector<double> q;
  /// Earns `values`. An action that merely has the highest `q` may not: it can tie, and circle.
  std::vector<Action> policy;
  double start_value = 0;
  /// How far any finite entry of `values` or `q` can lie from the optimum.
  double error_bound = 0;
};

/// Called every few sweeps of a long run. It may throw to stop the run.
using Poll = std::function<void()>;

/// The optimum, to `tolerance` times the largest value or as near as doubles allow. Refuses a model
/// in which rewards can be collected for ever, or whose starts cannot avoid paying for ever.
/// `spaces` lends its labels to the messages. It fails after about `most_work` multiplications.
Solution solve(const Model& model, const Spaces& spaces, double gamma, double tolerance = 1e-9,
               const Poll& poll = {}, double most_work = INFINITY);

/// What `policy` earns from the starts, with no time limit. At gamma 1 a loop is worth -infinity if
/// it costs, +infinity if it pays, and 0 if it does neither.
double policy_value(const Model& model, double gamma, std::span<const Action> policy,
                    const Poll& poll = {}, double most_work = INFINITY);

}  // namespace qlearn::plan
