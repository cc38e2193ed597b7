// Compiled once for each instruction set, so it has Highway's toggling guard.
#if defined(QLEARN_CORE_QUADS_INL_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef QLEARN_CORE_QUADS_INL_HPP
#undef QLEARN_CORE_QUADS_INL_HPP
#else
#define QLEARN_CORE_QUADS_INL_HPP
#endif

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace qlearn::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

#if HWY_TARGET != HWY_SCALAR
/// The quads at address(first), address(first + 4) and so on, end to end.
template <class D, class Address>
HWY_INLINE hn::Vec<D> load_every_fourth_quad(D d, const Address& address, int first) {
  if constexpr (hn::MaxLanes(D()) == 4) {
    return hn::LoadU(d, address(first));
  } else {
    const hn::Half<D> half;
    return hn::Combine(d, load_every_fourth_quad(half, address, first + hn::MaxLanes(half)),
                       load_every_fourth_quad(half, address, first));
  }
}
#endif

/// Reads four floats for each lane, so that lane i of out[j] is address(i)[j]. Plain loads and
/// shuffles do this several times faster than gather instructions.
template <class D, class Address>
HWY_INLINE void gather_quads(D d, const Address& address, hn::Vec<D> (&out)[4]) {
#if HWY_TARGET == HWY_SCALAR
  for (int j = 0; j < 4; ++j) out[j] = hn::Set(d, address(0)[j]);
#else
  hn::Vec<D> in[4];
  for (int i = 0; i < 4; ++i) in[i] = load_every_fourth_quad(d, address, i);
  const auto low_even = hn::InterleaveLower(d, in[0], in[2]);
  const auto low_odd = hn::InterleaveLower(d, in[1], in[3]);
  const auto high_even = hn::InterleaveUpper(d, in[0], in[2]);
  const auto high_odd = hn::InterleaveUpper(d, in[1], in[3]);
  out[0] = hn::InterleaveLower(d, low_even, low_odd);
  out[1] = hn::InterleaveUpper(d, low_even, low_odd);
  out[2] = hn::InterleaveLower(d, high_even, high_odd);
  out[3] = hn::InterleaveUpper(d, high_even, high_odd);
#endif
}

}  // namespace qlearn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
