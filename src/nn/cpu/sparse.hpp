#pragma once

#include <memory>

#include "nn/cpu/host.hpp"

// Layers that skip zeros. ReLU makes half of all activations and gradients zero, and a still
// background nearly all, so these do a fraction of the multiplications for the same result.
namespace qlearn::nn {

std::unique_ptr<Convolutions> make_sparse_convolutions(const Host& host, const Torso& torso,
                                                       int batch, bool learns);
std::unique_ptr<Dense> make_sparse_dense(const Host& host, Dense::Shape shape);

}  // namespace qlearn::nn
