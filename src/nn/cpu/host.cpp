#include "nn/cpu/host.hpp"

#include <algorithm>
#include <cstring>

#include "nn/cpu/sparse.hpp"

namespace qlearn::nn {
namespace {

class TiledDense final : public Dense {
 public:
  explicit TiledDense(Shape shape)
      : gradients_(shape.gradients),
        transposed_(gradients_ == Gradients::none ? 0 : shape.batch, shape.outputs) {}

  void forward(Weights layer, ConstMatrix input, Matrix out, bool relu) override {
    ops_.multiply(Strided::transposed(layer.matrix), input, out,
                  relu ? Finish::relu : Finish::store);
  }

  Matrix backward(Weights layer, Matrix input, ConstMatrix delta, Matrix gradient) override {
    const Matrix by_sample = transposed_.view();
    ops_.transpose(delta, by_sample);
    ops_.multiply(Strided::of(input), by_sample, gradient, Finish::store);
    const Matrix features = input.top(input.rows - 1);
    if (gradients_ == Gradients::weights_and_inputs) {
      ops_.multiply(Strided::of(layer.matrix), delta, features, Finish::gate);
    }
    return features;
  }

 private:
  const CpuOps& ops_ = cpu_ops();
  Gradients gradients_;
  Buffer transposed_;
};

}  // namespace

void* Host::allocate(std::size_t bytes) const {
  return bytes == 0 ? nullptr : std::memset(allocate_aligned(bytes), 0, bytes);
}

void Host::release(void* memory) const {
  free_aligned(memory);
}

void Host::copy(void* to, const void* from, std::size_t bytes) const {
  if (bytes > 0) std::memcpy(to, from, bytes);
}

std::unique_ptr<Dense> Host::dense(Dense::Shape shape) const {
  if (shape.follows_torso) return make_sparse_dense(*this, shape);
  return std::make_unique<TiledDense>(shape);
}

std::unique_ptr<Convolutions> Host::convolutions(const Torso& torso, int batch, bool learns) const {
  return make_sparse_convolutions(*this, torso, batch, learns);
}

void Host::share_out(std::size_t size,
                     const std::function<void(std::size_t, std::size_t)>& work) const {
  constexpr std::size_t block = 16'384;
  if (size <= block) return work(0, size);
  const auto part = [&](int /*thread*/, int begin, int end) {
    if (begin < end) work(begin * block, std::min(end * block, size));
  };
  divide(static_cast<int>(round_up(size, block) / block), std::cref(part));
}

const Backend& host() {
  // Never destroyed, since a network in static storage may outlive it.
  static const auto* const stateless = new Host;
  return *stateless;
}

const Memory& host_memory() {
  return host();
}

}  // namespace qlearn::nn
