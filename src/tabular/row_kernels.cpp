#include "tabular/row_kernels.hpp"

#include "core/memory.hpp"
#include "core/simd_targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tabular/row_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "core/quads-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace qlearn::HWY_NAMESPACE {
namespace {

using tabular::RowKernels;
using Floats = hn::CappedTag<float, RowKernels::lane_multiple>;
using Ints = hn::RebindToSigned<Floats>;
using Words = hn::RebindToUnsigned<Floats>;
constexpr int width = hn::MaxLanes(Floats());

/// The rows of one vector of lanes, turned so that each action's values fill a vector.
template <int most_actions>
struct Columns {
  HWY_INLINE Columns(const RowKernels::Rows& in, int first)
      : allowed(in.allowed != nullptr ? hn::LoadU(Words(), in.allowed + first)
                                      : hn::Set(Words(), ~0U >> (Mask::word_bits - in.actions))) {
    const auto none = hn::Set(Floats(), rules::no_value);
    const int stride = round_up(count(in), 4);
    best = none;
    HWY_UNROLL(2)
    for (int a = 0; a < stride; a += 4) {
      hn::Vec<Floats> quad[4];
      gather_quads(
          Floats(), [&](int lane) { return in.q + a + in.rows[first + lane] * stride; }, quad);
      for (int j = 0; j < 4 && a + j < most_actions; ++j) {
        q[a + j] = quad[j];
        best = hn::Max(best, hn::IfThenElse(allows(a + j), quad[j], none));
      }
    }
  }

  /// Known when compiling for the usual few actions, so that the loops over them unroll.
  static int count(const RowKernels::Rows& in) {
    return most_actions <= 8 ? most_actions : in.stride;
  }

  HWY_INLINE hn::Mask<Floats> allows(int action) const {
    return hn::RebindMask(Floats(), hn::TestBit(allowed, hn::Set(Words(), 1U << action)));
  }

  hn::Vec<Words> allowed;
  hn::Vec<Floats> best;
  hn::Vec<Floats> q[most_actions];
};

HWY_INLINE hn::Vec<Words> random_bits(hn::Vec<Words> bits) {
  bits = hn::Mul(hn::Xor(bits, hn::ShiftRight<16>(bits)), hn::Set(Words(), RowKernels::mixers[0]));
  bits = hn::Mul(hn::Xor(bits, hn::ShiftRight<15>(bits)), hn::Set(Words(), RowKernels::mixers[1]));
  return hn::Xor(bits, hn::ShiftRight<16>(bits));
}

template <int most_actions>
void best_values_of(const RowKernels::Rows& rows, float* values) {
  const RowKernels::Rows in = rows;  // A copy, which the stores cannot change.
  for (int first = 0; first < in.count; first += width) {
    hn::StoreU(Columns<most_actions>(in, first).best, Floats(), values + first);
  }
}

template <int most_actions>
void epsilon_greedy_of(const RowKernels::Rows& rows, float epsilon, std::uint32_t seed,
                       Action* actions) {
  const RowKernels::Rows in = rows;
  const Floats floats;
  const Ints ints;
  const auto lane_numbers = hn::Iota(Words(), 0);
  const int count = Columns<most_actions>::count(in);
  for (int first = 0; first < in.count; first += width) {
    const Columns<most_actions> columns(in, first);
    const auto random = random_bits(hn::Add(hn::Set(Words(), seed + first), lane_numbers));
    const auto explore = hn::ConvertTo(floats, hn::BitCast(ints, hn::ShiftRight<12>(random)));
    const auto bar = hn::IfThenElse(hn::Lt(explore, hn::Set(floats, epsilon * 0x1p20F)),
                                    hn::Set(floats, rules::no_value), columns.best);

    // A true mask is -1, so subtracting masks counts them.
    hn::Vec<Ints> candidates_so_far[most_actions];
    auto candidates = hn::Zero(ints);
    for (int a = 0; a < count; ++a) {
      const auto is_candidate = hn::AndNot(hn::Lt(columns.q[a], bar), columns.allows(a));
      candidates = hn::Sub(candidates, hn::VecFromMask(ints, hn::RebindMask(ints, is_candidate)));
      candidates_so_far[a] = candidates;
    }
    const auto pick = hn::And(hn::BitCast(ints, random), hn::Set(ints, 0xFFF));
    const auto skip = hn::ShiftRight<12>(hn::Mul(pick, candidates));
    auto action = hn::Set(ints, count);
    for (int a = 0; a < count; ++a) {
      action = hn::Add(action, hn::VecFromMask(ints, hn::Gt(candidates_so_far[a], skip)));
    }
    hn::StoreU(hn::IfThenZeroElse(hn::Eq(candidates, hn::Zero(ints)), action), ints,
               actions + first);
  }
}

template <int most_actions>
constexpr RowKernels kernels_for{best_values_of<most_actions>, epsilon_greedy_of<most_actions>};

}  // namespace

RowKernels row_kernels(int actions) {
  if (actions <= 4) return kernels_for<4>;
  if (actions <= 6) return kernels_for<6>;
  return actions <= 8 ? kernels_for<8> : kernels_for<RowKernels::most_actions>;
}

}  // namespace qlearn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace qlearn {

HWY_EXPORT(row_kernels);

tabular::RowKernels tabular::RowKernels::select(int actions) {
  return HWY_DYNAMIC_DISPATCH(row_kernels)(actions);
}

}  // namespace qlearn
#endif
