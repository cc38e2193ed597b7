// Compiled once for each instruction set, so it has Highway's toggling guard.
#if defined(QLEARN_NN_CPU_VECTORS_INL_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef QLEARN_NN_CPU_VECTORS_INL_HPP
#undef QLEARN_NN_CPU_VECTORS_INL_HPP
#else
#define QLEARN_NN_CPU_VECTORS_INL_HPP
#endif

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace qlearn::nn::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::ScalableTag<float>;
using Vector = hn::Vec<Floats>;
inline constexpr Floats d;
inline constexpr int lanes = hn::MaxLanes(Floats());

HWY_INLINE Vector relu(Vector x) {
  return hn::Max(x, hn::Zero(d));
}

/// The first `count` lanes of x, and zeros after them.
HWY_INLINE Vector first_lanes(Vector x, int count) {
  return hn::IfThenElseZero(hn::FirstN(d, HWY_MIN(count, lanes)), x);
}

}  // namespace qlearn::nn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
