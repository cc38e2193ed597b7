#pragma once

#include <memory>

#include "nn/hardware.hpp"

/// The CPU's back end with threads, and with oneDNN for bf16 and for large dense layers.
namespace qlearn::nn::onednn {

bool has_bf16();
std::unique_ptr<const Backend> open(Hardware hardware);

}  // namespace qlearn::nn::onednn
