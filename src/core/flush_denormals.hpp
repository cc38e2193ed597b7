#pragma once

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace qlearn {

/// While it lives, floats below 1e-38 count as zero, because x86 takes far longer over them and
/// values that decay, such as Adam's moments, end up there.
class FlushDenormals {
 public:
  FlushDenormals(const FlushDenormals&) = delete;
  FlushDenormals& operator=(const FlushDenormals&) = delete;

#ifdef __x86_64__
  explicit FlushDenormals(bool wanted = true) {
    _mm_setcsr(callers_mode_ | (wanted ? flush_inputs_and_results : 0));
  }
  ~FlushDenormals() { _mm_setcsr(callers_mode_); }

 private:
  static constexpr unsigned flush_inputs_and_results = 0x8040;
  unsigned callers_mode_ = _mm_getcsr();
#else
  explicit FlushDenormals(bool /*wanted*/ = true) {}
#endif
};

}  // namespace qlearn
