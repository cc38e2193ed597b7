#include "nn/cuda/cuda.hpp"

#include <algorithm>
#include <type_traits>

#include "core/fail.hpp"
#include "nn/cuda/parts.hpp"

namespace qlearn::nn::cuda {
namespace {

constexpr double gigabyte = 1e9;

void check_has_gpu() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaSuccess && count > 0) return;
  refuse("device cuda needs an NVIDIA GPU and its driver, and CUDA says: {}. Use device cpu",
         cudaGetErrorString(status));
}

class Gpu final : public Backend {
 public:
  explicit Gpu(Precision precision) : precision_(precision) {
    cublasHandle_t handle = nullptr;
    check(cublasCreate(&handle));
    cublas_.reset(handle, cublasDestroy);
    check(cublasSetStream(handle, queue_.stream()));
  }

  bool is_host() const override { return false; }

  void* allocate(std::size_t bytes) const override {
    void* memory = nullptr;
    if (bytes == 0) return memory;
    if (cudaMalloc(&memory, bytes) != cudaSuccess) {
      cudaGetLastError();
      refuse(
          "the GPU has {:.1f} GB left, and this run needs {:.1f} GB more. Lower buffer_size or "
          "batch_size",
          free_memory() / gigabyte, bytes / gigabyte);
    }
    check(cudaMemsetAsync(memory, 0, bytes, queue_.stream()));
    return memory;
  }

  void release(void* memory) const override {
    cudaStreamSynchronize(queue_.stream());
    cudaFree(memory);
  }

  void copy(void* to, const void* from, std::size_t bytes) const override {
    if (bytes == 0) return;
    queue_.submit({{from, bytes}}, {{to, bytes}}, [&] {
      check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, queue_.stream()));
    });
  }

  void fetch(void* to, const void* from, std::size_t bytes) const override {
    copy(to, from, bytes);
    check(cudaStreamSynchronize(queue_.stream()));
  }

  const Ops& ops() const override { return *ops_; }

  std::unique_ptr<Dense> dense(Dense::Shape shape) const override {
    return make_dense({*this, queue_, precision_}, cublas_.get(), shape);
  }

  std::unique_ptr<Convolutions> convolutions(const Torso& torso, int batch,
                                             bool learns) const override {
    if (!cudnn_) {
      cudnnHandle_t handle = nullptr;
      check(cudnnCreate(&handle));
      cudnn_.reset(handle, cudnnDestroy);
      check(cudnnSetStream(handle, queue_.stream()));
    }
    return make_convolutions({*this, queue_, precision_}, cudnn_.get(), torso, batch, learns);
  }

  void repeat(Routine routine, const std::function<void()>& work) const override {
    queue_.repeat(routine, work);
  }

 private:
  Precision precision_;
  mutable Queue queue_;
  std::shared_ptr<const Ops> ops_ = make_ops(queue_);
  std::shared_ptr<std::remove_pointer_t<cublasHandle_t>> cublas_;
  mutable std::shared_ptr<std::remove_pointer_t<cudnnHandle_t>> cudnn_;
};

}  // namespace

void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) fail("cuBLAS failed: {}", cublasGetStatusString(status));
}

void check(cudnnStatus_t status) {
  if (status != CUDNN_STATUS_SUCCESS) fail("cuDNN failed: {}", cudnnGetErrorString(status));
}

std::size_t free_memory() {
  check_has_gpu();
  std::size_t free = 0, total = 0;
  check(cudaMemGetInfo(&free, &total));
  return free;
}

bool has_bf16() {
  check_has_gpu();
  int generation = 0;
  check(cudaDeviceGetAttribute(&generation, cudaDevAttrComputeCapabilityMajor, 0));
  return generation >= 8;
}

std::unique_ptr<const Backend> open(Precision precision) {
  check_has_gpu();
  return std::make_unique<Gpu>(precision);
}

}  // namespace qlearn::nn::cuda
