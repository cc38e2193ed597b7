// An image lies position by position, each with all its channels. So one row of a window is one
// stretch of memory, and each product below is a sparse vector times a matrix that needs no copy.
#include <algorithm>
#include <functional>
#include <numeric>
#include <vector>

#include "nn/cpu/nonzeros.hpp"
#include "nn/cpu/sparse.hpp"

namespace qlearn::nn {
namespace {

/// One thread's work on one layer, an image at a time.
class SparseLayer {
 public:
  SparseLayer(const Convolution& shape, bool learns)
      : shape_(shape),
        window_row_(shape.window * shape.depth),
        inputs_(shape.rows * shape.columns, shape.depth),
        delta_room_(learns ? shape.positions() : 0, shape.filters),
        by_filter_(learns ? band() * shape.out_columns() : 0, shape.filters),
        gradient_(learns ? shape.filters : 0, shape.inputs() + 1) {}

  void forward(ConstMatrix weights, const float* input, float* output) {
    const Matrix out = outputs_at(output);
    std::ranges::fill(out.values(), 0);
    const ConstMatrix image{input, shape_.rows * shape_.columns, shape_.depth, shape_.depth};
    is_crowded(image) ? add_every_product(weights, image, out) : add_products(weights, image, out);
    ops_.activate(out, weights[shape_.inputs()]);
  }

  /// The weights' gradient so far, with a row for each filter.
  Matrix gradient() { return gradient_.view(); }

  /// `delta` is the gradient of the outputs, before their ReLU.
  void add_to_gradient(const float* input, float* delta) {
    deltas_ = delta_room_.find(outputs_at(delta));
    for (int top = 0; top < shape_.out_rows(); top += band()) {
      by_filter_.clear();
      for_each_window(
          top, std::min(top + band(), shape_.out_rows()),
          [&](int position, int corner) { by_filter_.add(deltas_.rows(position), corner); });
      for (int filter = 0; filter < shape_.filters; ++filter) {
        const Sparse pulls = by_filter_[filter];
        float* sums = gradient()[filter];
        for (int down = 0; down < shape_.window; ++down) {
          ops_.add_product(pulls, {input + down * image_row(), 0, window_row_, shape_.depth},
                           sums + down * window_row_);
        }
        sums[shape_.inputs()] += std::reduce(pulls.values, pulls.values + pulls.count);
      }
    }
  }

  /// After that, writes the input's gradient before its own ReLU. `turned` has the weights, with a
  /// row for each filter.
  void pass_back(ConstMatrix turned, const float* input, float* before) const {
    const int size = shape_.rows * image_row();
    std::fill_n(before, size, 0);
    for (int down = 0; down < shape_.window; ++down) {
      for (int across = 0; across < window_row_; across += strip) {
        const ConstMatrix part =
            turned.part(down * window_row_ + across, std::min(strip, window_row_ - across));
        for_each_window(0, shape_.out_rows(), [&](int position, int corner) {
          ops_.add_product(deltas_.rows(position), part,
                           before + corner * shape_.depth + down * image_row() + across);
        });
      }
    }
    for (int i = 0; i < size; ++i) before[i] = input[i] > 0 ? before[i] : 0;
  }

 private:
  // So many columns of the weights, and a band of so many rows of outputs' inputs, stay in the
  // first-level cache.
  static constexpr int strip = 64;
  int band() const { return std::max((7000 / image_row() - shape_.window) / shape_.stride + 1, 1); }

  /// Whether its middle row has too few zeros to be worth skipping.
  bool is_crowded(ConstMatrix image) {
    const Lists middle =
        inputs_.find(image.from(shape_.rows / 2 * shape_.columns).top(shape_.columns));
    return middle.rows(0, shape_.columns).count > image_row() * 2 / 3;
  }

  void add_products(ConstMatrix weights, ConstMatrix image, Matrix out) {
    const Lists inputs = inputs_.find(image);
    // Long lists go a few positions at a time, so that their weights stay in the first-level cache.
    const bool is_busy = inputs.rows(0, image.rows).count > image.rows * image.columns / 3;
    const int step =
        is_busy ? std::max(strip * strip / shape_.filters / shape_.depth, 1) : shape_.window;
    for (int down = 0; down < shape_.window; ++down) {
      for (int across = 0; across < shape_.window; across += step) {
        const int count = std::min(step, shape_.window - across);
        const ConstMatrix part = weights.from(down * window_row_ + across * shape_.depth);
        for_each_window(0, shape_.out_rows(), [&](int position, int corner) {
          ops_.add_product(inputs.rows(corner + down * shape_.columns + across, count), part,
                           out[position]);
        });
      }
    }
  }

  void add_every_product(ConstMatrix weights, ConstMatrix image, Matrix out) const {
    const int across = shape_.out_columns();
    for (int down = 0; down < shape_.window; ++down) {
      for (int y = 0; y < shape_.out_rows(); ++y) {
        const Strided windows{image[(y * shape_.stride + down) * shape_.columns],
                              shape_.stride * image.stride, 1};
        ops_.multiply(windows, weights.from(down * window_row_).top(window_row_),
                      out.from(y * across).top(across), Finish::add);
      }
    }
  }

  int image_row() const { return shape_.columns * shape_.depth; }
  Matrix outputs_at(float* data) const {
    return {data, shape_.positions(), shape_.filters, shape_.filters};
  }

  /// Visits the outputs in some rows, each with the input position where its window starts.
  template <class Visit>
  void for_each_window(int top, int bottom, const Visit& visit) const {
    const int columns = shape_.out_columns();
    for (int y = top; y < bottom; ++y) {
      for (int x = 0; x < columns; ++x) {
        visit(y * columns + x, (y * shape_.columns + x) * shape_.stride);
      }
    }
  }

  const CpuOps& ops_ = cpu_ops();
  Convolution shape_;
  int window_row_;
  RowLists inputs_, delta_room_;
  Lists deltas_{};
  ColumnLists by_filter_;
  Buffer gradient_;
};

class SparseConvolutions final : public Convolutions {
 public:
  SparseConvolutions(const Host& host, const Torso& torso, int batch, bool learns)
      : host_(host),
        torso_(torso),
        batch_(batch),
        ids_(static_cast<std::size_t>(batch) * torso.image.stack) {
    for (const Convolution& shape : torso.layers) {
      outputs_.emplace_back(batch, shape.outputs());
      turned_.emplace_back(learns ? shape.filters : 0, shape.inputs() + 1);
    }
    for (int i = 0; i < host.threads(); ++i) workers_.emplace_back(torso, learns);
  }

  void load(const Sample& sample, std::size_t offset, Contrast contrast) override {
    frames_ = sample.frames;
    contrast_ = contrast;
    for (int i = 0; i < batch_; ++i) {
      std::copy_n(sample.layout.frames_of(sample[i], offset), torso_.image.stack, ids_of(i));
    }
  }

  void forward(const Network& network, Matrix features) override {
    for_each_image([&](Worker& worker, int image) {
      for (int i = 0; i < depth(); ++i) {
        worker.layers[i].forward(network.filters(i), input_of(i, worker, image),
                                 outputs_[i].view()[image]);
      }
    });
    ops_.transpose(outputs_.back().view(), features);
  }

  void backward(const Network& network, ConstMatrix delta, Network& gradient) override {
    for (int i = 1; i < depth(); ++i) {
      ops_.transpose(network.filters(i).top(torso_.layers[i].inputs()), turned_[i].view());
    }
    // The features are not needed again, so their gradient takes their place.
    const Matrix last = outputs_.back().view();
    ops_.transpose(delta, last);
    for_each_image([&](Worker& worker, int image) {
      float* after = last[image];
      for (int i = depth() - 1; i >= 0; --i) {
        const float* input = input_of(i, worker, image);
        worker.layers[i].add_to_gradient(input, after);
        after = worker.before.data();
        if (i > 0) worker.layers[i].pass_back(turned_[i].view(), input, after);
      }
    });
    for (int i = 0; i < depth(); ++i) collect(i, gradient.filters(i));
  }

 private:
  struct Worker {
    Worker(const Torso& torso, bool learns)
        : image(floats_in(torso.frame.rows() * torso.frame.columns() + 1, torso.depth)),
          before(learns ? torso.layers[0].outputs() : 0) {
      for (const Convolution& shape : torso.layers) layers.emplace_back(shape, learns);
    }

    std::vector<SparseLayer> layers;
    AlignedVector<float> image, before;
  };

  int depth() const { return static_cast<int>(outputs_.size()); }
  FrameId* ids_of(int image) { return &ids_[static_cast<std::size_t>(image) * torso_.image.stack]; }

  /// An image is made from its bytes each time, which is quicker than keeping a batch of floats.
  const float* input_of(int layer, Worker& worker, int image) {
    if (layer > 0) return outputs_[layer - 1].view()[image];
    ops_.gather_image(torso_, frames_, ids_of(image), contrast_, Precision::f32,
                      worker.image.data());
    return worker.image.data();
  }

  template <class Work>
  void for_each_image(const Work& work) {
    const auto part = [&](int thread, int begin, int end) {
      for (int image = begin; image < end; ++image) work(workers_[thread], image);
    };
    host_.divide(batch_, std::cref(part));
  }

  /// Sums the threads' gradients of a layer, and clears them.
  void collect(int layer, Matrix gradient) {
    const Matrix total = turned_[layer].view();
    std::ranges::fill(total.values(), 0);
    for (Worker& worker : workers_) {
      const std::span part = worker.layers[layer].gradient().values();
      std::ranges::transform(total.values(), part, total.data, std::plus());
      std::ranges::fill(part, 0);
    }
    ops_.transpose(total, gradient);
  }

  const Host& host_;
  const CpuOps& ops_ = cpu_ops();
  Torso torso_;
  int batch_;

  const std::byte* frames_ = nullptr;
  std::vector<FrameId> ids_;
  Contrast contrast_{};

  std::vector<Buffer> outputs_;  ///< Each layer's, with a row for each image.
  std::vector<Buffer> turned_;  ///< Its weights, and then their gradient, with one for each filter.
  std::vector<Worker> workers_;
};

}  // namespace

std::unique_ptr<Convolutions> make_sparse_convolutions(const Host& host, const Torso& torso,
                                                       int batch, bool learns) {
  return std::make_unique<SparseConvolutions>(host, torso, batch, learns);
}

}  // namespace qlearn::nn
