#pragma once

#include <cstddef>
#include <span>

#include "core/memory.hpp"

namespace qlearn::nn {

/// Rounds up to whole vectors. It is the widest vector on every machine, so saved state travels.
constexpr int padded(int count) {
  return round_up(count, 16);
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

}  // namespace qlearn::nn
