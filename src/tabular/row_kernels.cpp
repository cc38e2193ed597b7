#include "tabular/row_kernels.hpp"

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
    const std::size_t stride = most_actions <= 8 ? most_actions : in.stride;
    best = none;
    for (std::size_t a = 0; a < stride; a += 4) {
      hn::Vec<Floats> quad[4];
      gather_quads(
          Floats(), [&](int lane) { return in.q + a + in.rows[first + lane] * stride; }, quad);
      for (int j = 0; j < 4; ++j) {
        q[a + j] = quad[j];
        best = hn::Max(best, hn::IfThenElse(allows(a + j), quad[j], none));
      }
    }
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
void best_values_of(const RowKernels::Rows in, float* values) {
  for (int first = 0; first < in.count; first += width) {
    hn::StoreU(Columns<most_actions>(in, first).best, Floats(), values + first);
  }
}

template <int most_actions>
void epsilon_greedy_of(const RowKernels::Rows in, float epsilon, std::uint32_t seed,
                       Action* actions) {
  const Floats floats;
  const Ints ints;
  const auto lane_numbers = hn::Iota(Words(), 0);
  const int stride = most_actions <= 8 ? most_actions : in.stride;
  for (int first = 0; first < in.count; first += width) {
    const Columns<most_actions> columns(in, first);
    const auto random = random_bits(hn::Add(hn::Set(Words(), seed + first), lane_numbers));
    const auto explore = hn::ConvertTo(floats, hn::BitCast(ints, hn::ShiftRight<12>(random)));
    const auto bar = hn::IfThenElse(hn::Lt(explore, hn::Set(floats, epsilon * 0x1p20F)),
                                    hn::Set(floats, rules::no_value), columns.best);

    // A true mask is -1, so subtracting masks counts them.
    hn::Vec<Ints> candidates_so_far[most_actions];
    auto candidates = hn::Zero(ints);
    for (int a = 0; a < stride; ++a) {
      const auto is_candidate = hn::AndNot(hn::Lt(columns.q[a], bar), columns.allows(a));
      candidates = hn::Sub(candidates, hn::VecFromMask(ints, hn::RebindMask(ints, is_candidate)));
      candidates_so_far[a] = candidates;
    }
    const auto pick = hn::And(hn::BitCast(ints, random), hn::Set(ints, 0xFFF));
    const auto skip = hn::ShiftRight<12>(hn::Mul(pick, candidates));
    auto action = hn::Set(ints, stride);
    for (int a = 0; a < stride; ++a) {
      action = hn::Add(action, hn::VecFromMask(ints, hn::Gt(candidates_so_far[a], skip)));
    }
    hn::StoreU(hn::IfThenZeroElse(hn::Eq(candidates, hn::Zero(ints)), action), ints,
               actions + first);
  }
}

void best_values(const RowKernels::Rows& in, float* values) {
  if (in.stride == 4) return best_values_of<4>(in, values);
  if (in.stride == 8) return best_values_of<8>(in, values);
  best_values_of<RowKernels::most_actions>(in, values);
}

void epsilon_greedy(const RowKernels::Rows& in, float epsilon, std::uint32_t seed,
                    Action* actions) {
  if (in.stride == 4) return epsilon_greedy_of<4>(in, epsilon, seed, actions);
  if (in.stride == 8) return epsilon_greedy_of<8>(in, epsilon, seed, actions);
  epsilon_greedy_of<RowKernels::most_actions>(in, epsilon, seed, actions);
}

}  // namespace

RowKernels row_kernels() {
  return {best_values, epsilon_greedy};
}

}  // namespace qlearn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace qlearn {

HWY_EXPORT(row_kernels);

tabular::RowKernels tabular::RowKernels::select() {
  return HWY_DYNAMIC_DISPATCH(row_kernels)();
}

}  // namespace qlearn
#endif
