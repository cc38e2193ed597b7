#pragma once

#include <cstddef>

#include "nn/cuda/queue.hpp"

namespace qlearn::nn::cuda {

inline constexpr int block_threads = 256;

constexpr unsigned blocks_for(std::size_t count, std::size_t each) {
  return static_cast<unsigned>((count + each - 1) / each);
}

template <class Work>
__global__ void each_kernel(std::size_t count, Work work) {
  const std::size_t i = static_cast<std::size_t>(blockIdx.x) * blockDim.x + threadIdx.x;
  if (i < count) work(i);
}

/// A job in which a thread of its own calls `work(i)` for each i below `count`.
template <class Work>
void for_each(Queue& queue, Queue::Ranges reads, Queue::Ranges writes, std::size_t count,
              Work work) {
  queue.submit(reads, writes, [&] {
    each_kernel<<<blocks_for(count, block_threads), block_threads, 0, queue.stream()>>>(count,
                                                                                        work);
  });
}

/// In a block of Columns x Rows threads, the sum of `value` down the thread's column. The order is
/// fixed, so the sum always has the same bits.
template <int Columns, int Rows>
__device__ float sum_down(float value) {
  static_assert(32 % Columns == 0);
  constexpr int warps = Columns * Rows / 32;
  __shared__ float sums[warps][Columns];
  for (int step = Columns; step < 32; step *= 2) value += __shfl_xor_sync(~0U, value, step);
  const int thread = threadIdx.y * Columns + threadIdx.x;
  if (thread % 32 < Columns) sums[thread / 32][threadIdx.x] = value;
  __syncthreads();
  float total = 0;
  for (int warp = 0; warp < warps; ++warp) total += sums[warp][threadIdx.x];
  __syncthreads();
  return total;
}

}  // namespace qlearn::nn::cuda
