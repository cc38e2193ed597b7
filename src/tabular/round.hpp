#pragma once

#include <cstdint>

#include "core/learner.hpp"
#include "tabular/row_kernels.hpp"
#include "tabular/table.hpp"

namespace qlearn::tabular {

/// A batch of observations, as rows of a table.
struct Located {
  const Observations& observations;
  const State* rows;  ///< Indexed by lane.

  Mask mask(int lane) const { return observations.mask(lane); }

  /// As many of `lanes`, from the first on, as the kernels can take.
  RowKernels::Rows for_kernels(const Table& table, Lanes lanes) const {
    return {table.q.data(),
            table.stride(),
            table.actions(),
            rows + lanes.begin,
            mask(lanes.begin).words(),
            RowKernels::share_of(lanes.end - lanes.begin, table.actions())};
  }
};

/// One step in each of `lanes`, as a table sees it. The arrays are indexed by lane.
struct Round {
  Lanes lanes;
  Located from, next;
  const Action* actions;
  const float* rewards;
  const End* ends;
  std::int64_t step;  ///< Steps before this round.

  std::uint32_t next_or_terminated(int lane) const {
    return ends[lane] == End::terminated ? FirstOutcome::terminated
                                         : static_cast<std::uint32_t>(next.rows[lane]);
  }
  /// 1 if the step went otherwise than `first`, and else 0; found with no branch.
  unsigned differs(int lane, const FirstOutcome& first) const {
    return static_cast<unsigned>(first.next != next_or_terminated(lane)) |
           static_cast<unsigned>(first.reward != rewards[lane]);
  }
};

}  // namespace qlearn::tabular
