#pragma once

#include <cstdint>

#include "qlearn/spaces.hpp"
#include "rules/explore.hpp"

namespace qlearn::tabular {

/// The two rules that a table spends its time in, for many lanes at once.
struct RowKernels {
  static constexpr int lane_multiple = 16;
  static constexpr int most_actions = Mask::word_bits;

  /// One row of a table for each of `count` lanes.
  struct Rows {
    const float* q;
    int stride, actions;
    const State* rows;
    const Mask::Word* allowed;  ///< Null if all are.
    int count;
  };

  /// How many of `lanes` the kernels can take. The plain rules do the rest.
  static int share_of(int lanes, int actions) {
    return actions <= most_actions ? lanes - lanes % lane_multiple : 0;
  }

  /// A lane's draw is a hash of the seed plus its number, since that needs no state to share.
  static constexpr std::uint32_t mixers[] = {0x7feb352dU, 0x846ca68bU};

  /// The best version for this processor and count of actions.
  static RowKernels select(int actions);

  void (*best_values)(const Rows& rows, float* values);
  void (*epsilon_greedy)(const Rows& rows, float epsilon, std::uint32_t seed, Action* actions);
};

}  // namespace qlearn::tabular
