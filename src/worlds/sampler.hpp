#pragma once

#include <cstdint>
#include <variant>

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
const Value& draw(const AliasColumn<Value>* columns, std::uint64_t count, std::uint64_t bits) {
  const AliasColumn<Value>& column = columns[((bits >> 32U) * count) >> 32U];
  return column.values[static_cast<std::uint32_t>(bits) >= column.threshold ? 1 : 0];
}

/// A model, laid out for drawing from. An action that is not allowed ends the episode unpaid.
/// States that act alike but for their place, as most cells of a grid do, share one "pattern" of
/// outcomes, so that even a huge world stays in the cache.
struct Sampler {
  /// An outcome in 8 bytes.
  struct Step {
    float reward;
    std::int32_t move_and_end;  ///< The change of state, above one bit that says "terminated".
  };

  explicit Sampler(const Model& model);

  /// Each state's, as bytes where they fit.
  std::variant<AlignedVector<std::uint8_t>, AlignedVector<std::uint32_t>> patterns;

  /// Where every pair of pattern and action is a few equally likely steps, how many; otherwise 0.
  std::uint32_t width = 0;
  AlignedVector<Step> steps;  ///< `width` for each pair.

  AlignedVector<std::uint32_t> first;  ///< With no width, where each pair's columns begin.
  AlignedVector<AliasColumn<Step>> columns;

  AlignedVector<AliasColumn<std::uint32_t>> starts;
  AlignedVector<Mask::Word> allowed;  ///< Each pattern's mask; an end allows everything.
};

}  // namespace qlearn::worlds
