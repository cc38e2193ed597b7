#pragma once

#include <cstddef>
#include <span>

#include "core/memory.hpp"

namespace qlearn::nn {

/// Rounds up to whole vectors. It is the widest vector on every machine, so saved state travels.
constexpr int padded(int count) {
  return round_up(count, 16);
}

/// The same to an odd count of cache lines, so that a column's numbers fall in every set of a
/// cache.
constexpr int staggered(int count) {
  return padded(count) | 16;
}

constexpr std::size_t floats_in(int rows, int columns) {
  return static_cast<std::size_t>(rows) * padded(columns);
}

/// A view of a row-major matrix. Its rows are aligned and padded, and a kernel may read and write
/// the padding.
template <class Float>
struct MatrixOf {
  constexpr Float* operator[](int row) const { return data + row * stride; }
  /// All the rows, with their padding.
  constexpr std::span<Float> values() const { return {data, (*this)[rows]}; }
  constexpr MatrixOf top(int count) const { return {data, count, columns, stride}; }
  constexpr MatrixOf from(int row) const { return {(*this)[row], rows - row, columns, stride}; }
  constexpr MatrixOf part(int column, int count) const {
    return {data + column, rows, count, stride};
  }
  constexpr operator MatrixOf<const float>() const { return {data, rows, columns, stride}; }

  Float* data;
  int rows, columns;
  std::ptrdiff_t stride;
};

using Matrix = MatrixOf<float>;
using ConstMatrix = MatrixOf<const float>;

}  // namespace qlearn::nn
