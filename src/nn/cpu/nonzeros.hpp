#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/memory.hpp"
#include "nn/cpu/cpu_ops.hpp"

namespace qlearn::nn {

/// Memory for the numbers of a matrix that are not zero, row by row.
class RowLists {
 public:
  RowLists(int rows, int columns)
      : starts_(rows + 1), places_(floats_in(rows + 1, columns)), values_(places_.size()) {}

  /// They last until the next call.
  Lists find(ConstMatrix matrix) {
    const Lists lists{starts_.data(), places_.data(), values_.data(),
                      static_cast<std::int32_t>(matrix.stride)};
    ops_->list_nonzeros(matrix, lists);
    return lists;
  }

 private:
  const CpuOps* ops_ = &cpu_ops();
  std::vector<std::int32_t> starts_;
  AlignedVector<std::int32_t> places_;
  AlignedVector<float> values_;
};

/// The same column by column, for some of the rows.
class ColumnLists {
 public:
  ColumnLists(int rows, int columns)
      : room_(staggered(rows)), ends_(columns), places_(room_ * columns), values_(places_.size()) {}

  void clear() {
    for (std::size_t column = 0; column < ends_.size(); ++column) ends_[column] = column * room_;
  }

  /// Each of the row's numbers gets this place in its column.
  void add(Sparse row, std::int32_t place) {
    for (int i = 0; i < row.count; ++i) {
      const std::size_t end = ends_[row.index(i)]++;
      places_[end] = place;
      values_[end] = row.values[i];
    }
  }

  Sparse operator[](int column) const {
    const std::size_t start = column * room_;
    return {&places_[start], &values_[start], static_cast<int>(ends_[column] - start)};
  }

 private:
  std::size_t room_;
  std::vector<std::size_t> ends_;
  AlignedVector<std::int32_t> places_;
  AlignedVector<float> values_;
};

}  // namespace qlearn::nn
