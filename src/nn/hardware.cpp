// The only file that depends on which back ends were built.
#include "nn/hardware.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "nn/cpu/host.hpp"
#include "nn/cuda/cuda.hpp"
#include "nn/onednn/onednn.hpp"

namespace qlearn::nn {
namespace {

constexpr bool has_onednn = QLEARN_ONEDNN, has_cuda = QLEARN_CUDA;

/// Less work than this for each thread is not worth waking it.
constexpr double multiplications_a_thread = 3e7;

[[noreturn, maybe_unused]] void refuse_cuda() {
  refuse("this qlearn was built without CUDA. Build it with -DQLEARN_CUDA=ON, or use device cpu");
}

}  // namespace

std::size_t memory_at_hand_on(Device device) {
  if (device == Device::cpu) return memory_at_hand();
  if constexpr (has_cuda) return cuda::free_memory();
  refuse_cuda();
}

bool is_faster_in_bf16(Device device) {
  if (device == Device::cuda) {
    if constexpr (has_cuda) return cuda::has_bf16();
    refuse_cuda();
  }
  if constexpr (has_onednn) return onednn::has_bf16();
  return false;
}

std::unique_ptr<const Backend> open_backend(Hardware hardware, const Architecture& architecture,
                                            int batch) {
  if (hardware.precision == Precision::bf16 && !is_faster_in_bf16(hardware.device)) {
    refuse("this {} has no bf16. Use precision f32", has_onednn ? "processor" : "build of qlearn");
  }
  if (hardware.device == Device::cuda) {
    if constexpr (has_cuda) return cuda::open(hardware.precision);
    refuse_cuda();
  }
  if constexpr (has_onednn) {
    const double worthwhile = architecture.work() * batch / multiplications_a_thread;
    const int most = architecture.torso ? std::min(hardware.threads, batch) : hardware.threads;
    hardware.threads = static_cast<int>(std::clamp<double>(worthwhile, 1, most));
    return onednn::open(hardware);
  }
  return std::make_unique<Host>();
}

}  // namespace qlearn::nn
