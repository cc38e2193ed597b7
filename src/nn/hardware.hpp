#pragma once

#include <cstddef>
#include <memory>

#include "nn/backend.hpp"

namespace qlearn::nn {

/// What a network runs on.
struct Hardware {
  Device device = Device::cpu;
  Precision precision = Precision::f32;
  int threads = 1;          ///< At most.
  bool skips_zeros = true;  ///< Off, a CPU runs images through oneDNN in f32 as it does in bf16.
};

// Each of these refuses a device that this build or this machine lacks.

std::size_t memory_at_hand_on(Device device);
bool is_faster_in_bf16(Device device);
/// The back end that suits this network and batch.
std::unique_ptr<const Backend> open_backend(Hardware hardware, const Architecture& architecture,
                                            int batch);

}  // namespace qlearn::nn
