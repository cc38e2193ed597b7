#pragma once

#include <cstddef>
#include <span>

#include "core/memory.hpp"

namespace qlearn::nn {

/// Rounds up to whole vectors. It is the widest vector on every machine, so saved state travels.
constexpr int padded(int count) {
  return round_up(count, 16);
}

/// A view of a row-major matrix. Its rows are aligned and padded, and a kernel may read and write
/// the padding.
template <class Float>
struct MatrixOf {
  Float* operator[](int row) const { return data + row * stride; }
  /// All the rows, with their padding.
  std::span<Float> values() const { return {data, (*this)[rows]}; }
  MatrixOf top(int count) const { return {data, count, columns, stride}; }
  operator MatrixOf<const float>() const { return {data, rows, columns, stride}; }

  Float* data;
  int rows, columns;
  std::ptrdiff_t stride;
};

using Matrix = MatrixOf<float>;
using ConstMatrix = MatrixOf<const float>;

/// A matrix that is read one number at a time, so that it can lie either way round.
struct Strided {
  static Strided of(ConstMatrix m) { return {m.data, m.stride, 1}; }
  static Strided transposed(ConstMatrix m) { return {m.data, 1, m.stride}; }

  const float* data;
  std::ptrdiff_t row_step, column_step;
};

/// A matrix that owns its memory, and starts as zeros.
class Buffer {
 public:
  Buffer(int rows, int columns) : values_(floats(rows, columns)), rows_(rows), columns_(columns) {}

  static std::size_t floats(int rows, int columns) {
    return static_cast<std::size_t>(rows) * padded(columns);
  }

  Matrix view() { return {values_.data(), rows_, columns_, padded(columns_)}; }

 private:
  AlignedVector<float> values_;
  int rows_, columns_;
};

}  // namespace qlearn::nn
