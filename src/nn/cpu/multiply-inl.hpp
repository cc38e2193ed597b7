// Compiled once for each instruction set, so it has Highway's toggling guard.
#if defined(QLEARN_NN_CPU_MULTIPLY_INL_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef QLEARN_NN_CPU_MULTIPLY_INL_HPP
#undef QLEARN_NN_CPU_MULTIPLY_INL_HPP
#else
#define QLEARN_NN_CPU_MULTIPLY_INL_HPP
#endif

#include <bit>

#include "nn/cpu/cpu_ops.hpp"
#include "nn/cpu/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace qlearn::nn::HWY_NAMESPACE {

// A tile's sums stay in registers, beside one row of b and one number of a.
inline constexpr bool has_32_registers = HWY_ARCH_ARM_A64 || lanes == 16;
inline constexpr int widest_tile = has_32_registers ? 4 : 2;

constexpr int tallest_tile(int vectors) {
  if (vectors == 1) return 8;
  return has_32_registers && vectors < 4 ? 8 : 6;
}

struct Product {
  Strided a;
  ConstMatrix b;
  Matrix c;
  Finish finish;
};

template <int Rows, int Vectors>
HWY_INLINE void multiply_tile(const Product& product, int row, int column) {
  Vector sums[Rows][Vectors];
#pragma GCC unroll 8
  for (int r = 0; r < Rows; ++r) {
#pragma GCC unroll 8
    for (int v = 0; v < Vectors; ++v) sums[r][v] = hn::Zero(d);
  }

  const auto [a_data, row_step, column_step] = product.a;
  const float* a = a_data + row * row_step;
  const float* b = product.b.data + column;
  int left = product.b.rows;
  do {
    Vector across[Vectors];
#pragma GCC unroll 8
    for (int v = 0; v < Vectors; ++v) across[v] = hn::Load(d, b + v * lanes);
#pragma GCC unroll 8
    for (int r = 0; r < Rows; ++r) {
      const Vector weight = hn::Set(d, a[r * row_step]);
#pragma GCC unroll 8
      for (int v = 0; v < Vectors; ++v) sums[r][v] = hn::MulAdd(weight, across[v], sums[r][v]);
    }
    a += column_step;
    b += product.b.stride;
  } while (--left > 0);

  const Finish finish = product.finish;
  const std::ptrdiff_t stride = product.c.stride;
  float* c = product.c[row] + column;
#pragma GCC unroll 8
  for (int r = 0; r < Rows; ++r, c += stride) {
#pragma GCC unroll 8
    for (int v = 0; v < Vectors; ++v) {
      float* out = c + v * lanes;
      Vector sum = sums[r][v];
      if (finish == Finish::add) sum += hn::Load(d, out);
      if (finish == Finish::relu) sum = relu(sum);
      if (finish == Finish::gate) sum = hn::IfThenElseZero(hn::Load(d, out) > hn::Zero(d), sum);
      hn::Store(sum, d, out);
    }
  }
}

/// One strip of columns from `row` down: the tallest tiles first, then lower ones for what is left.
template <int Rows, int Vectors>
HWY_NOINLINE void multiply_strip(const Product& product, int row, int column) {
  for (; row + Rows <= product.c.rows; row += Rows) {
    multiply_tile<Rows, Vectors>(product, row, column);
  }
  if constexpr (Rows > 1) {
    constexpr int lower = std::bit_floor(Rows - 1U);
    if (row < product.c.rows) multiply_strip<lower, Vectors>(product, row, column);
  }
}

/// All from `column` on: the widest strips first, then a narrower one.
template <int Vectors = widest_tile>
HWY_INLINE void multiply_strips(const Product& product, int column = 0) {
  for (; column + (Vectors - 1) * lanes < product.c.columns; column += Vectors * lanes) {
    multiply_strip<tallest_tile(Vectors), Vectors>(product, 0, column);
  }
  if constexpr (Vectors > 1) multiply_strips<Vectors - 1>(product, column);
}

/// A single row needs wider tiles, or each sum would wait for its own last addition.
template <int Vectors = 8>
HWY_INLINE void multiply_row(const Product& product, int column = 0) {
  for (; column + (Vectors - 1) * lanes < product.c.columns; column += Vectors * lanes) {
    multiply_strip<1, Vectors>(product, 0, column);
  }
  if constexpr (Vectors > 1) multiply_row<Vectors / 2>(product, column);
}

}  // namespace qlearn::nn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
