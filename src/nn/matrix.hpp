#pragma once

#include <cstddef>
#include <cstdint>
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

/// A matrix that is read one number at a time, so that it can lie either way round.
struct Strided {
  static constexpr Strided of(ConstMatrix m) { return {m.data, m.stride, 1}; }
  static constexpr Strided transposed(ConstMatrix m) { return {m.data, 1, m.stride}; }

  const float* data;
  std::ptrdiff_t row_step, column_step;
};

/// A vector, by those of its numbers that are not zero.
struct Sparse {
  constexpr std::ptrdiff_t index(int i) const { return places[i] - origin; }

  const std::int32_t* places;
  const float* values;
  int count;
  std::int32_t origin = 0;
};

/// The same for a matrix, row by row. A number's place is its distance from the matrix's start.
struct Lists {
  /// As one vector, which starts where the first of them does.
  constexpr Sparse rows(int first, int count = 1) const {
    const std::int32_t start = starts[first];
    return {places + start, values + start, starts[first + count] - start, first * stride};
  }

  std::int32_t *starts, *places;
  float* values;
  std::int32_t stride;
};

}  // namespace qlearn::nn
