#pragma once

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace qlearn {

/// While it lives, floats below 1e-38 count as zero, because x86 takes far longer over them and
/// values that decay, such as Adam's moments, end up there. Keep users' code outside its scope.
class FlushDenormals {
 public:
  FlushDenormals(const FlushDenormals&) = delete;
  FlushDenormals& operator=(const FlushDenormals&) = delete;

#ifdef __x86_64__
  FlushDenormals() { _mm_setcsr(callers_mode_ | flush_inputs_and_results); }
  ~FlushDenormals() { _mm_setcsr(callers_mode_); }

 private:
  static constexpr unsigned flush_inputs_and_results = 0x8040;
  unsigned callers_mode_ = _mm_getcsr();
#else
  FlushDenormals() {
  }  // NOLINT(modernize-use-equals-default): a trivial guard would count as unused
#endif
};

}  // namespace qlearn
