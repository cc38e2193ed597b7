#include <algorithm>
#include <functional>
#include <vector>

#include "nn/cpu/nonzeros.hpp"
#include "nn/cpu/sparse.hpp"

namespace qlearn::nn {
namespace {

class SparseDense final : public Dense {
 public:
  SparseDense(const Host& host, Shape shape) : host_(host), shape_(shape) {
    for (int i = 0; i < host.threads(); ++i) workers_.emplace_back(shape);
  }

  void forward(Weights layer, ConstMatrix input, Matrix out, bool relu) override {
    for (Worker& worker : workers_) std::ranges::fill(by_sample(worker).values(), 0);
    for_each_block(input, [&](Worker& worker, const Lists& inputs, int first, int count) {
      add_block(worker, inputs, layer.matrix.from(first).top(count));
    });
    const std::span total = by_sample(workers_[0]).values();
    for (Worker& other : std::span(workers_).subspan(1)) {
      std::ranges::transform(total, by_sample(other).values(), total.begin(), std::plus());
    }
    if (relu) std::ranges::for_each(total, [](float& x) { x = std::max(x, 0.0F); });
    ops_.transpose(by_sample(workers_[0]), out);
  }

  Matrix backward(Weights layer, Matrix input, ConstMatrix delta, Matrix gradient) override {
    const Matrix deltas = by_sample(workers_[0]);
    ops_.transpose(delta, deltas);
    for_each_block(input, [&](Worker& /*worker*/, const Lists& inputs, int first, int count) {
      for (int row = first; row < first + count; ++row) {
        const Sparse passed = inputs.rows(row - first);
        std::fill_n(gradient[row], gradient.stride, 0);
        ops_.add_product(passed, deltas, gradient[row]);
        if (row < shape_.inputs) ops_.multiply_where(passed, deltas, layer.matrix[row], input[row]);
      }
    });
    return input.top(shape_.inputs);
  }

 private:
  /// So many rows and columns of the weights stay in the first-level cache.
  static constexpr int block = 64, strip = 64;

  struct Worker {
    explicit Worker(Shape shape)
        : inputs(block, shape.batch),
          samples(block, shape.batch),
          weights(block, staggered(shape.outputs)),
          outputs(shape.batch, shape.outputs) {}

    RowLists inputs;
    ColumnLists samples;
    Buffer weights;  ///< A block's rows, without those whose inputs are all zero.
    Buffer outputs;  ///< Or their gradient.
  };

  static Matrix by_sample(Worker& worker) { return worker.outputs.view(); }

  void add_block(Worker& worker, const Lists& inputs, ConstMatrix weights) const {
    const Matrix near = worker.weights.view();
    worker.samples.clear();
    for (int row = 0, used = 0; row < weights.rows; ++row) {
      if (inputs.rows(row).count == 0) continue;
      std::copy_n(weights[row], weights.stride, near[used]);
      worker.samples.add(inputs.rows(row), used++);
    }
    for (int column = 0; column < weights.columns; column += strip) {
      const ConstMatrix part = near.part(column, std::min(strip, weights.columns - column));
      for (int i = 0; i < shape_.batch; ++i) {
        ops_.add_product(worker.samples[i], part, by_sample(worker)[i] + column);
      }
    }
  }

  /// Shares out the input's rows, and lists each block of them for `work`.
  template <class Work>
  void for_each_block(ConstMatrix input, const Work& work) {
    const auto part = [&](int thread, int begin, int end) {
      Worker& worker = workers_[thread];
      for (int first = begin; first < end; first += block) {
        const int count = std::min(block, end - first);
        work(worker, worker.inputs.find(input.from(first).top(count)), first, count);
      }
    };
    host_.divide(input.rows, std::cref(part));
  }

  const Host& host_;
  const CpuOps& ops_ = cpu_ops();
  Shape shape_;
  std::vector<Worker> workers_;
};

}  // namespace

std::unique_ptr<Dense> make_sparse_dense(const Host& host, Dense::Shape shape) {
  return std::make_unique<SparseDense>(host, shape);
}

}  // namespace qlearn::nn
