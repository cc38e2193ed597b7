#pragma once

#include <memory>

#include "nn/backend.hpp"

/// The CPU's back end, with convolutions and large dense layers on oneDNN.
namespace qlearn::nn::onednn {

bool has_bf16();
std::unique_ptr<const Backend> open(Precision precision, int threads);

}  // namespace qlearn::nn::onednn
