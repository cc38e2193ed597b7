// Compiled once for each instruction set, so it has Highway's toggling guard.
#if defined(QLEARN_NN_CPU_SPARSE_INL_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef QLEARN_NN_CPU_SPARSE_INL_HPP
#undef QLEARN_NN_CPU_SPARSE_INL_HPP
#else
#define QLEARN_NN_CPU_SPARSE_INL_HPP
#endif

#include <array>
#include <cstdint>

#include "nn/cpu/cpu_ops.hpp"
#include "nn/cpu/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace qlearn::nn::HWY_NAMESPACE {

/// For each set of eight lanes, their numbers.
inline constexpr auto lanes_in_set = [] {
  std::array<std::array<std::int32_t, 8>, 256> table{};
  for (unsigned set = 0; set < table.size(); ++set) {
    for (int lane = 0, count = 0; lane < 8; ++lane) {
      if ((set >> lane & 1U) != 0) table[set][count++] = lane;
    }
  }
  return table;
}();

/// Appends the lanes of `x` that are not zero, and returns their count. It may write a whole
/// vector.
HWY_INLINE int append_nonzeros(Vector x, std::int32_t place, std::int32_t* places, float* values) {
  const hn::RebindToSigned<Floats> whole;
  const auto kept = x != hn::Zero(d);
#if HWY_TARGET == HWY_AVX2
  // Highway would build its own table on the stack, at every call.
  std::uint8_t set = 0;
  hn::StoreMaskBits(d, kept, &set);
  const auto chosen = hn::LoadU(whole, lanes_in_set[set].data());
  hn::StoreU(hn::TableLookupLanes(x, hn::IndicesFromVec(d, chosen)), d, values);
  hn::StoreU(chosen + hn::Set(whole, place), whole, places);
#else
  hn::StoreU(hn::Compress(x, kept), d, values);
  hn::StoreU(hn::Compress(hn::Iota(whole, 0), hn::RebindMask(whole, kept)) + hn::Set(whole, place),
             whole, places);
#endif
  return static_cast<int>(hn::CountTrue(d, kept));
}

HWY_INLINE void list_rows(ConstMatrix matrix, Lists lists) {
  const auto [starts, places, values, stride] = lists;
  const int whole = matrix.columns / lanes * lanes;
  std::int32_t count = starts[0] = 0;
  for (int row = 0; row < matrix.rows; starts[++row] = count) {
    const auto append = [&](int column, Vector x) HWY_ATTR {
      const auto place = row * stride + column;
      count += append_nonzeros(x, place, places + count, values + count);
    };
    Vector any = hn::Zero(d);
    for (int i = 0; i < whole; i += lanes) any = hn::Or(any, hn::LoadU(d, matrix[row] + i));
    if (!hn::AllTrue(d, any == hn::Zero(d))) {
      for (int i = 0; i < whole; i += lanes) append(i, hn::LoadU(d, matrix[row] + i));
    }
    if (whole < matrix.columns) {
      append(whole, first_lanes(hn::LoadU(d, matrix[row] + whole), matrix.columns - whole));
    }
  }
}

/// out += x b, for `Width` columns, whose sums stay in registers.
template <int Width>
HWY_INLINE void add_strip(const Sparse x, const float* b, std::ptrdiff_t stride, float* out) {
  const hn::CappedTag<float, Width> tag;
  constexpr int step = hn::MaxLanes(tag), vectors = Width / step;
  // Each sum waits for its own last addition, so a narrow strip takes two numbers at a time.
  constexpr int ways = vectors < 8 ? 2 : 1;
  hn::Vec<decltype(tag)> sums[ways][vectors];
  const auto add = [&](int way, int i, float value) HWY_ATTR {
    const float* row = b + x.index(i) * stride;
#pragma GCC unroll 8
    for (int v = 0; v < vectors; ++v) {
      sums[way][v] = hn::MulAdd(hn::Set(tag, value), hn::LoadU(tag, row + v * step), sums[way][v]);
    }
  };
#pragma GCC unroll 8
  for (int v = 0; v < vectors; ++v) {
    sums[ways - 1][v] = hn::Zero(tag);
    sums[0][v] = hn::LoadU(tag, out + v * step);
  }
  const int odd = x.count % ways;
  if constexpr (ways == 2) add(1, 0, x.values[0] * static_cast<float>(odd));
  for (int i = odd; i < x.count; i += ways) {
    add(0, i, x.values[i]);
    if constexpr (ways == 2) add(1, i + 1, x.values[i + 1]);
  }
#pragma GCC unroll 8
  for (int v = 0; v < vectors; ++v) {
    hn::StoreU(ways == 2 ? sums[0][v] + sums[ways - 1][v] : sums[0][v], tag, out + v * step);
  }
}

/// The widest strips first, then narrower ones.
template <int Width = HWY_MIN(8 * lanes, 64)>
HWY_INLINE void add_strips(const Sparse x, const float* b, std::ptrdiff_t stride, float* out,
                           int columns) {
  for (; columns > Width - 8; columns -= Width, b += Width, out += Width) {
    add_strip<Width>(x, b, stride, out);
  }
  if constexpr (Width > 8) {
    if (columns > 0) add_strips<Width / 2>(x, b, stride, out, columns);
  }
}

HWY_INLINE float dot(const float* a, const float* b, int count) {
  constexpr int ways = 4;
  Vector sums[ways];
  for (Vector& sum : sums) sum = hn::Zero(d);
  const auto add = [&](int way, int i) HWY_ATTR {
    sums[way] = hn::MulAdd(hn::Load(d, a + i), hn::Load(d, b + i), sums[way]);
  };
  int i = 0;
  for (; i + ways * lanes <= count; i += ways * lanes) {
    for (int way = 0; way < ways; ++way) add(way, i + way * lanes);
  }
  for (; i < count; i += lanes) add(0, i);
  return hn::GetLane(hn::SumOfLanes(d, (sums[0] + sums[1]) + (sums[2] + sums[3])));
}

}  // namespace qlearn::nn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
