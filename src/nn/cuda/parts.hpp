#pragma once

#include <memory>

#include <cublas_v2.h>
#include <cudnn_graph.h>

#include "nn/backend.hpp"
#include "nn/cuda/queue.hpp"

namespace qlearn::nn::cuda {

/// What the back end lends its parts.
struct Context {
  const Memory& memory;
  Queue& queue;
  Precision precision;
};

void check(cublasStatus_t status);
void check(cudnnStatus_t status);

/// The sample as the next job sees it. Records change only between routines, so no job lists them.
inline Sample posted(Queue& queue, Sample sample) {
  sample.picks = queue.post(sample.picks);
  sample.weights = queue.post(sample.weights);
  return sample;
}

std::shared_ptr<const Ops> make_ops(Queue& queue);
std::unique_ptr<Dense> make_dense(Context context, cublasHandle_t cublas, Dense::Shape shape);
std::unique_ptr<Convolutions> make_convolutions(Context context, cudnnHandle_t cudnn,
                                                const Torso& torso, int batch, bool learns);

}  // namespace qlearn::nn::cuda
