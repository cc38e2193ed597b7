#pragma once

#include <cstdint>
#include <span>

#include "plan/problem.hpp"

namespace qlearn::plan {

/// The work of one `eliminate`, in the units of `Rows::cost`; infinite if it takes too much memory.
double elimination_cost(const Problem& problem);

/// Finds the exact `values` of `policy` by Gaussian elimination within the problem's band, and
/// returns the largest expected count of discounted steps: infinity if doubles overflow. Throws
/// PaysForEver if the policy circles at a gain.
double eliminate(const Problem& problem, std::span<const std::uint32_t> policy,
                 std::span<double> values);

}  // namespace qlearn::plan
