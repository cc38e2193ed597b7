// Compiled once for each instruction set, so it has Highway's toggling guard.
#if defined(QLEARN_NN_CPU_LAYER_NORM_INL_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef QLEARN_NN_CPU_LAYER_NORM_INL_HPP
#undef QLEARN_NN_CPU_LAYER_NORM_INL_HPP
#else
#define QLEARN_NN_CPU_LAYER_NORM_INL_HPP
#endif

#include <span>

#include "nn/cpu/cpu_ops.hpp"
#include "nn/cpu/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace qlearn::nn::HWY_NAMESPACE {

struct Means {
  Vector x, x_times_y;
};

/// The means down a column of x and of x y, where `read(row, x, y)` gives the two.
template <class Read>
HWY_INLINE Means column_means(int rows, const Read& read) {
  // Four sums side by side, since each waits for its own last addition.
  constexpr int ways = 4;
  Vector sums[ways], products[ways];
  for (int i = 0; i < ways; ++i) sums[i] = products[i] = hn::Zero(d);
  const auto add = [&](int way, int row) HWY_ATTR {
    Vector x, y;
    read(row, x, y);
    sums[way] += x;
    products[way] = hn::MulAdd(x, y, products[way]);
  };
  int row = 0;
  for (; row + ways <= rows; row += ways) {
    for (int i = 0; i < ways; ++i) add(i, row + i);
  }
  for (; row < rows; ++row) add(0, row);
  const Vector share = hn::Set(d, 1.0F / static_cast<float>(rows));
  return {((sums[0] + sums[1]) + (sums[2] + sums[3])) * share,
          ((products[0] + products[1]) + (products[2] + products[3])) * share};
}

HWY_INLINE void normalize_columns(Matrix z, float* inverse_spread, Matrix out) {
  for (int column = 0; column < z.columns; column += lanes) {
    // Measured from one of the values, the variance needs one pass and does not cancel.
    const Vector origin = hn::Load(d, z[0] + column);
    const Means means = column_means(z.rows, [&](int row, Vector& x, Vector& y) HWY_ATTR {
      x = y = hn::Load(d, z[row] + column) - origin;
    });
    const Vector mean = origin + means.x;
    const Vector variance = relu(hn::NegMulAdd(means.x, means.x, means.x_times_y));
    const Vector scale = hn::Set(d, 1) / hn::Sqrt(variance + hn::Set(d, layer_norm_epsilon));
    hn::Store(scale, d, inverse_spread + column);
    for (int row = 0; row < z.rows; ++row) {
      const Vector normal = (hn::Load(d, z[row] + column) - mean) * scale;
      hn::Store(normal, d, z[row] + column);
      hn::Store(relu(normal), d, out[row] + column);
    }
  }
}

HWY_INLINE void normalize_columns_gradient(ConstMatrix z, const float* inverse_spread,
                                           Matrix gradient) {
  for (int column = 0; column < z.columns; column += lanes) {
    const Means means = column_means(z.rows, [&](int row, Vector& x, Vector& y) HWY_ATTR {
      x = hn::Load(d, gradient[row] + column);
      y = hn::Load(d, z[row] + column);
    });
    const Vector scale = hn::Load(d, inverse_spread + column);
    for (int row = 0; row < z.rows; ++row) {
      const Vector centred = hn::Load(d, gradient[row] + column) - means.x;
      const Vector normal = hn::Load(d, z[row] + column);
      hn::Store(hn::NegMulAdd(normal, means.x_times_y, centred) * scale, d, gradient[row] + column);
    }
  }
}

HWY_INLINE void normalize_row(std::span<float> row) {
  const int size = static_cast<int>(row.size());
  const Vector share = hn::Set(d, 1.0F / static_cast<float>(size));
  Vector sum = hn::Zero(d);
  for (int i = 0; i < size; i += lanes) sum += first_lanes(hn::Load(d, &row[i]), size - i);
  const Vector mean = hn::SumOfLanes(d, sum) * share;

  Vector squares = hn::Zero(d);
  for (int i = 0; i < size; i += lanes) {
    const Vector centred = first_lanes(hn::Load(d, &row[i]) - mean, size - i);
    squares = hn::MulAdd(centred, centred, squares);
  }
  const Vector variance = hn::SumOfLanes(d, squares) * share;
  const Vector scale = hn::Set(d, 1) / hn::Sqrt(variance + hn::Set(d, layer_norm_epsilon));
  for (int i = 0; i < size; i += lanes) {
    hn::Store(relu((hn::Load(d, &row[i]) - mean) * scale), d, &row[i]);
  }
}

}  // namespace qlearn::nn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
