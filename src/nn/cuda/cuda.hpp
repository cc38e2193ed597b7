#pragma once

#include <cstddef>
#include <memory>

#include "nn/backend.hpp"

/// The back end for an NVIDIA GPU. Each function refuses to go on without one.
namespace qlearn::nn::cuda {

std::size_t free_memory();
bool has_bf16();
std::unique_ptr<const Backend> open(Precision precision);

}  // namespace qlearn::nn::cuda
