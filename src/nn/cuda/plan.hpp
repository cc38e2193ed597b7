#pragma once

#include <memory>
#include <vector>

#include "nn/cuda/parts.hpp"

namespace qlearn::nn::cuda {

/// One of a convolution's three products on cuDNN, bound to its memory. All tensors have their
/// channels last, and are of the context's precision.
class Plan {
 public:
  enum class Gives : std::uint8_t { output, input_gradient, weight_gradient };

  /// The tensor that it `gives` is written, and the other two are read.
  Plan(Context context, cudnnHandle_t cudnn, const Convolution& shape, int batch, Gives gives,
       Range input, Range weights, Range output);

  void operator()() const;

 private:
  Queue& queue_;
  cudnnHandle_t cudnn_;
  std::vector<Range> tensors_;  ///< The one that is written comes last.
  std::shared_ptr<void> plan_, arguments_;
  Array<std::byte> workspace_;
};

}  // namespace qlearn::nn::cuda
