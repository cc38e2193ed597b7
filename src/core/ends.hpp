#pragma once

#include <bit>
#include <cstdint>
#include <cstring>

#include "core/learner.hpp"

namespace qlearn {

/// Calls `visit(lane)` for each of `lanes` whose step was not End::none. Those are few and fall at
/// random, so the flags are first packed into bits: that costs one mispredicted branch, not many.
template <class Visit>
void for_each_ended(const End* ends, Lanes lanes, Visit visit) {
  static_assert(std::endian::native == std::endian::little);
  int lane = lanes.begin;
  while (lanes.end - lane >= 8) {
    const int first = lane;
    std::uint64_t ended = 0;
    for (; lanes.end - lane >= 8 && lane - first < 64; lane += 8) {
      std::uint64_t eight = 0;
      std::memcpy(&eight, ends + lane, 8);
      const std::uint64_t low_bits = (eight | eight >> 1U) & 0x0101010101010101U;
      ended |= (low_bits * 0x0102040810204080U >> 56U) << (lane - first);
    }
    for (; ended != 0; ended &= ended - 1) visit(first + std::countr_zero(ended));
  }
  for (; lane < lanes.end; ++lane) {
    if (ends[lane] != End::none) visit(lane);
  }
}

}  // namespace qlearn
