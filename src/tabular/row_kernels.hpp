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

  /// The draw that `epsilon_greedy` makes of one lane's random bits.
  static rules::Draw draw_from(std::uint32_t bits) {
    return {static_cast<float>(bits >> 12U) * 0x1p-20F,
            static_cast<float>(bits & 0xFFFU) * 0x1p-12F};
  }

  /// The best version that this processor runs.
  static RowKernels select();

  void (*best_values)(const Rows& rows, float* values);
  void (*epsilon_greedy)(const Rows& rows, float epsilon, const std::uint32_t* bits,
                         Action* actions);
};

}  // namespace qlearn::tabular
