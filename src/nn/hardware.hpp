#pragma once

#include <cstddef>
#include <memory>

#include "nn/backend.hpp"

namespace qlearn::nn {

/// What a network runs on.
struct Hardware {
  Device device = Device::cpu;
  Precision precision = Precision::f32;
  int threads = 1;  ///< At most.
  /// Off, f32 takes bf16's way through oneDNN, which can then be tested on any processor.
  bool skips_zeros = true;
};

// Each of these refuses a device that this build or this machine lacks.

std::size_t memory_at_hand_on(Device device);
bool is_faster_in_bf16(Device device);
/// The back end that suits this network and batch.
std::unique_ptr<const Backend> open_backend(Hardware hardware, const Architecture& architecture,
                                            int batch);

}  // namespace qlearn::nn
