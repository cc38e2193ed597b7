#include "nn/onednn/onednn.hpp"

#include <algorithm>

#include "core/flush_denormals.hpp"
#include "nn/cpu/host.hpp"
#include "nn/onednn/engine.hpp"

namespace qlearn::nn::onednn {
namespace {

class OneDnn final : public Host {
 public:
  OneDnn(Precision precision, int threads) : precision_(precision), threads_(threads) {}

  std::unique_ptr<Dense> dense(Dense::Shape shape) const override {
    // Our own tiles are as fast in f32, as long as one thread's cache holds the weights.
    const bool fits_cache = floats_in(shape.inputs, shape.outputs) <= 16 * block;
    const bool gains = precision_ == Precision::bf16 || threads_ > 1 || !fits_cache;
    if (!shape.is_large() || !gains) return Host::dense(shape);
    const Threads threads(threads_);
    return make_dense({precision_, threads_}, shape);
  }

  std::unique_ptr<Convolutions> convolutions(const Torso& torso, int batch,
                                             bool learns) const override {
    const Threads threads(threads_);
    return make_convolutions({precision_, threads_}, torso, batch, learns);
  }

  void share_out(std::size_t size,
                 const std::function<void(std::size_t, std::size_t)>& work) const override {
    if (threads_ == 1 || size <= block) return work(0, size);
#pragma omp parallel for num_threads(threads_) schedule(static)
    for (std::size_t begin = 0; begin < size; begin += block) {
      const FlushDenormals flush;
      work(begin, std::min(begin + block, size));
    }
  }

 private:
  static constexpr std::size_t block = 16'384;

  Precision precision_;
  int threads_;
};

}  // namespace

bool has_bf16() {
  const auto needed = static_cast<unsigned>(dnnl::cpu_isa::avx512_core_bf16);
  return (static_cast<unsigned>(dnnl::get_effective_cpu_isa()) & needed) == needed;
}

std::unique_ptr<const Backend> open(Precision precision, int threads) {
  return std::make_unique<OneDnn>(precision, threads);
}

}  // namespace qlearn::nn::onednn
