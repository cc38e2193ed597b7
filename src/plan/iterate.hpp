#pragma once

#include <cstdint>
#include <vector>

#include "plan/plan.hpp"
#include "plan/problem.hpp"

namespace qlearn::plan {

struct Optimum {
  std::vector<double> values;
  std::vector<std::uint32_t> policy;  ///< A choice for each state.
  double error_bound = 0;
};

/// Policy iteration from below. Policies are evaluated by a few sweeps each, or by elimination once
/// sweeping has cost more than that would.
Optimum iterate(const Problem& problem, double tolerance, const Poll& poll, double most_work);

}  // namespace qlearn::plan
