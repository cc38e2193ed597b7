#pragma once

// Include before any Highway header. The kernels keep vectors in arrays, which scalable vectors
// do not allow, and the x86 targets dropped here would only repeat their neighbours' code.
#include <hwy/detect_compiler_arch.h>

#if HWY_ARCH_X86
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | (HWY_AVX3 - 1))
#elif HWY_ARCH_ARM
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
#endif
