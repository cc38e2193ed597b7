// Compiled once for each instruction set, so it has Highway's toggling guard.
#if defined(QLEARN_NN_CPU_IMAGES_INL_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef QLEARN_NN_CPU_IMAGES_INL_HPP
#undef QLEARN_NN_CPU_IMAGES_INL_HPP
#else
#define QLEARN_NN_CPU_IMAGES_INL_HPP
#endif

#include <cstdint>

#include "nn/cpu/cpu_ops.hpp"
#include "nn/cpu/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace qlearn::nn::HWY_NAMESPACE {

template <class Tag>
HWY_INLINE void store_pixels(hn::Vec<Tag> values, Tag tag, float* out) {
  hn::StoreU(values, tag, out);
}

/// A difference of bytes times a power of two has nothing in its lower half, so bf16 is exact.
template <class Tag>
HWY_INLINE void store_pixels(hn::Vec<Tag> values, Tag /*tag*/, std::uint16_t* out) {
  const hn::Rebind<std::uint16_t, Tag> halves;
  const auto upper = hn::ShiftRight<16>(hn::BitCast(hn::RebindToUnsigned<Tag>(), values));
  hn::StoreU(hn::DemoteTo(halves, hn::BitCast(hn::RebindToSigned<Tag>(), upper)), halves, out);
}

template <class Tag, class Number>
HWY_INLINE void convert_pixels(Tag tag, const std::uint8_t* pixels, const std::uint8_t* background,
                               float scale, Number* out) {
  const hn::Rebind<std::uint8_t, Tag> bytes;
  const hn::RebindToSigned<Tag> whole;
  const auto difference = hn::PromoteTo(whole, hn::LoadU(bytes, pixels)) -
                          hn::PromoteTo(whole, hn::LoadU(bytes, background));
  store_pixels(hn::ConvertTo(tag, difference) * hn::Set(tag, scale), tag, out);
}

template <class Number>
HWY_INLINE void interleave(const Torso& torso, const std::byte* frames, const FrameId* ids,
                           Contrast contrast, Number* out) {
  const std::ptrdiff_t size = torso.frame.size(), step = torso.depth;
  const int depth = torso.frame.depth;
  for (int frame = 0; frame < torso.image.stack; ++frame, out += depth) {
    const auto* pixels = reinterpret_cast<const std::uint8_t*>(frames + ids[frame] * size);
    Number* patch = out;
    for (std::ptrdiff_t first = 0; first < size; first += depth, patch += step) {
      const auto convert = [&](auto tag, int i) HWY_ATTR {
        convert_pixels(tag, pixels + first + i, contrast.background + first + i, contrast.scale,
                       patch + i);
      };
      int i = 0;
      for (; i + lanes <= depth; i += lanes) convert(d, i);
      for (; i < depth; ++i) convert(hn::CappedTag<float, 1>(), i);
    }
  }
}

}  // namespace qlearn::nn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
