#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include <gtest/gtest.h>

#include "core/simd_targets.hpp"
#include "nn/cpu/cpu_ops.hpp"
#include "qlearn/random.hpp"

// After the choice of targets.
#include <hwy/targets.h>

namespace qlearn::nn {

/// Calls `check` with the kernels of each instruction set that this CPU runs.
template <class Check>
void on_every_target(const Check& check) {
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    check(cpu_ops());
    hwy::SetSupportedTargetsForTest(0);
  }
}

inline void fill_with_noise(Matrix matrix, Random& random) {
  for (int row = 0; row < matrix.rows; ++row) {
    std::generate_n(matrix[row], matrix.columns, [&] { return random.uniform(-1, 1); });
  }
}

/// The largest difference from `expected(row, column)`; NaN if any is.
template <class Expected>
double largest_error(ConstMatrix matrix, const Expected& expected) {
  double largest = 0;
  for (int row = 0; row < matrix.rows; ++row) {
    for (int column = 0; column < matrix.columns; ++column) {
      const double error = std::abs(matrix[row][column] - expected(row, column));
      if (error > largest || std::isnan(error)) largest = error;
    }
  }
  return largest;
}

}  // namespace qlearn::nn
