#include "nn/onednn/onednn.hpp"

#include <cstdint>

#include "core/flush_denormals.hpp"
#include "nn/cpu/host.hpp"
#include "nn/onednn/engine.hpp"

namespace qlearn::nn::onednn {
namespace {

class OneDnn final : public Host {
 public:
  explicit OneDnn(Hardware hardware)
      : precision_(hardware.precision),
        threads_(hardware.threads),
        skips_zeros_(hardware.skips_zeros && precision_ == Precision::f32) {}

  std::unique_ptr<Dense> dense(Dense::Shape shape) const override {
    // Our own tiles are as fast in f32, as long as one thread's cache holds the weights.
    const bool fits_cache = floats_in(shape.inputs, shape.outputs) <= 262'144;
    const bool gains = precision_ == Precision::bf16 || threads_ > 1 || !fits_cache;
    if (!shape.is_large() || !gains || (shape.follows_torso && skips_zeros_)) {
      return Host::dense(shape);
    }
    const Threads threads(threads_);
    return make_dense({precision_, threads_}, shape);
  }

  std::unique_ptr<Convolutions> convolutions(const Torso& torso, int batch,
                                             bool learns) const override {
    if (skips_zeros_) return Host::convolutions(torso, batch, learns);
    const Threads threads(threads_);
    return make_convolutions({precision_, threads_}, torso, batch, learns);
  }

  int threads() const override { return threads_; }

  void divide(int count, const Part& work) const override {
    if (threads_ == 1) return work(0, 0, count);
    const auto start = [&](std::int64_t thread) {
      return static_cast<int>(thread * count / threads_);
    };
#pragma omp parallel for num_threads(threads_) schedule(static)
    for (int thread = 0; thread < threads_; ++thread) {
      const FlushDenormals flush;
      work(thread, start(thread), start(thread + 1));
    }
  }

 private:
  Precision precision_;
  int threads_;
  bool skips_zeros_;
};

}  // namespace

bool has_bf16() {
  const auto needed = static_cast<unsigned>(dnnl::cpu_isa::avx512_core_bf16);
  return (static_cast<unsigned>(dnnl::get_effective_cpu_isa()) & needed) == needed;
}

std::unique_ptr<const Backend> open(Hardware hardware) {
  return std::make_unique<OneDnn>(hardware);
}

}  // namespace qlearn::nn::onednn
