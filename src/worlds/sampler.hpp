#pragma once

#include <cstdint>

#include "core/memory.hpp"
#include "qlearn/mask.hpp"
#include "worlds/model.hpp"

namespace qlearn::worlds {

/// One column of Walker's alias method, which draws from any distribution in constant time: pick a
/// column evenly, then one of the two values that share it.
template <class Value>
struct AliasColumn {
  std::uint32_t threshold;  ///< The first value's share of the column, out of 2^32.
  Value values[2];
};

/// The high half of `bits` picks the column, and the low half the value.
template <class Value>
Value draw(const AliasColumn<Value>* columns, std::uint64_t count, std::uint64_t bits) {
  const AliasColumn<Value>& column = columns[((bits >> 32U) * count) >> 32U];
  return column.values[static_cast<std::uint32_t>(bits) >= column.threshold ? 1 : 0];
}

/// A model, laid out for drawing from. An action that is not allowed ends the episode unpaid.
struct Sampler {
  /// An outcome in 8 bytes.
  struct Step {
    float reward;
    std::uint32_t next_and_end;  ///< The next state, above one bit that says "terminated".
  };

  explicit Sampler(const Model& model);

  /// Where every pair of state and action is a few equally likely steps, how many; otherwise 0.
  std::uint32_t width;
  AlignedVector<Step> steps;  ///< `width` for each pair.

  AlignedVector<std::uint32_t> first;  ///< With no width, where each pair's columns begin.
  AlignedVector<AliasColumn<Step>> columns;

  AlignedVector<AliasColumn<std::uint32_t>> starts;
  AlignedVector<Mask::Word> allowed;  ///< Each state's mask; an end allows everything.
};

}  // namespace qlearn::worlds
