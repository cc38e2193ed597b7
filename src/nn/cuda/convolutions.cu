#include <deque>
#include <optional>

#include <cuda_bf16.h>

#include "nn/cuda/launch.hpp"
#include "nn/cuda/plan.hpp"

namespace qlearn::nn::cuda {
namespace {

/// Eight neighbours in depth, which move to and from memory at once. Every depth is a multiple.
template <class Number>
struct alignas(8 * sizeof(Number)) Eight {
  Number at[8];
};

template <class Number>
Eight<Number>* eights(Array<Number>& array) {
  return reinterpret_cast<Eight<Number>*>(array.data());
}

constexpr int tile = 32, tile_rows = 8;

/// Calls `write(row, column, read(row, column))`, where reading runs along rows of memory and
/// writing along columns.
template <class Read, class Write>
__global__ void turn_kernel(int rows, int columns, Read read, Write write) {
  __shared__ float values[tile][tile + 1];
  const int top = blockIdx.x * tile, left = blockIdx.y * tile, x = threadIdx.x;
#pragma unroll
  for (int y = threadIdx.y; y < tile; y += tile_rows) {
    if (top + y < rows && left + x < columns) values[y][x] = read(top + y, left + x);
  }
  __syncthreads();
#pragma unroll
  for (int y = threadIdx.y; y < tile; y += tile_rows) {
    if (top + x < rows && left + y < columns) write(top + x, left + y, values[x][y]);
  }
}

template <class Read, class Write>
void turn(Queue& queue, Queue::Ranges reads, Queue::Ranges writes, int rows, int columns, Read read,
          Write write) {
  queue.submit(reads, writes, [&] {
    turn_kernel<<<dim3(blocks_for(rows, tile), blocks_for(columns, tile)), dim3(tile, tile_rows), 0,
                  queue.stream()>>>(rows, columns, read, write);
  });
}

constexpr int sum_columns = 16, sum_rows = 32, sum_blocks = 128;

/// out[block][filter] is the sum of that block's share of the filter's column.
template <class Number>
__global__ void sum_filters(const Number* values, std::size_t rows, int filters, float* out) {
  const int filter = blockIdx.y * sum_columns + threadIdx.x;
  float sum = 0;
#pragma unroll 8
  for (std::size_t row = blockIdx.x * sum_rows + threadIdx.y; row < rows;
       row += gridDim.x * sum_rows) {
    sum += static_cast<float>(values[row * filters + filter]);
  }
  sum = sum_down<sum_columns, sum_rows>(sum);
  if (threadIdx.y == 0) out[blockIdx.x * filters + filter] = sum;
}

template <class Number>
struct Layer {
  Layer(Context context, cudnnHandle_t cudnn, Convolution of, int batch, Range input)
      : queue(context.queue),
        shape(of),
        weights(static_cast<std::size_t>(shape.inputs()) * shape.filters, context.memory),
        output(static_cast<std::size_t>(shape.outputs()) * batch, context.memory),
        to_output(context, cudnn, shape, batch, Plan::Gives::output, input, weights, output) {}

  void prepare_to_learn(Context context, cudnnHandle_t cudnn, int batch, Range input,
                        Layer* before) {
    delta.emplace(output.size(), context.memory);
    gradient.emplace(weights.size(), context.memory);
    sums.emplace(sum_blocks * shape.filters, context.memory);
    to_weights.emplace(context, cudnn, shape, batch, Plan::Gives::weight_gradient, input, *gradient,
                       *delta);
    if (before == nullptr) return;
    to_input.emplace(context, cudnn, shape, batch, Plan::Gives::input_gradient, *before->delta,
                     weights, *delta);
  }

  /// Without its biases and ReLU.
  void convolve(ConstMatrix ours) {
    Number* theirs = weights.data();
    const int inputs = shape.inputs();
    turn(
        queue, {ours}, {weights}, inputs, shape.filters,
        [=] __device__(int input, int filter) { return ours[input][filter]; },
        [=] __device__(int input, int filter, float value) {
          theirs[filter * inputs + input] = value;
        });
    to_output();
  }

  void activate(ConstMatrix ours) {
    const float* biases = ours[shape.inputs()];
    const unsigned groups = shape.filters / 8;
    Eight<Number>* values = eights(output);
    for_each(queue, {ours}, {output}, output.size() / 8, [=] __device__(unsigned i) {
      Eight<Number> group = values[i];
      const auto bias = reinterpret_cast<const Eight<float>*>(biases)[i % groups];
      for (int j = 0; j < 8; ++j)
        group.at[j] = fmaxf(static_cast<float>(group.at[j]) + bias.at[j], 0);
      values[i] = group;
    });
  }

  void gate_delta() {
    const Eight<Number>* passed = eights(output);
    Eight<Number>* values = eights(*delta);
    for_each(queue, {output}, {*delta}, output.size() / 8, [=] __device__(unsigned i) {
      const Eight<Number> gates = passed[i];
      Eight<Number> group = values[i];
      for (int j = 0; j < 8; ++j) {
        if (!(static_cast<float>(gates.at[j]) > 0)) group.at[j] = 0.0F;
      }
      values[i] = group;
    });
  }

  void backward(Matrix ours) {
    if (to_input) (*to_input)();
    (*to_weights)();
    const Number* theirs = gradient->data();
    const int inputs = shape.inputs(), filters = shape.filters;
    turn(
        queue, {*gradient}, {ours.top(inputs)}, filters, inputs,
        [=] __device__(int filter, int input) -> float { return theirs[filter * inputs + input]; },
        [=] __device__(int filter, int input, float value) { ours[input][filter] = value; });

    queue.submit({*delta}, {*sums, std::span(ours[inputs], filters)}, [&] {
      const dim3 threads(sum_columns, sum_rows);
      const unsigned across = filters / sum_columns;
      sum_filters<<<dim3(sum_blocks, across), threads, 0, queue.stream()>>>(
          delta->data(), delta->size() / filters, filters, sums->data());
      sum_filters<<<dim3(1, across), threads, 0, queue.stream()>>>(sums->data(), sum_blocks,
                                                                   filters, ours[inputs]);
    });
  }

  Queue& queue;
  Convolution shape;
  Array<Number> weights, output;
  Plan to_output;
  std::optional<Array<Number>> delta, gradient;
  std::optional<Array<float>> sums;
  std::optional<Plan> to_weights, to_input;
};

template <class Number>
class Layers final : public Convolutions {
 public:
  Layers(Context context, cudnnHandle_t cudnn, const Torso& torso, int batch, bool learns)
      : queue_(context.queue),
        torso_(torso),
        images_(static_cast<std::size_t>(torso.frame.rows()) * torso.frame.columns() * torso.depth *
                    batch,
                context.memory) {
    for (const Convolution& shape : torso.layers) {
      Layer<Number>* before = layers_.empty() ? nullptr : &layers_.back();
      const Range input = before != nullptr ? before->output : images_;
      layers_.emplace_back(context, cudnn, shape, batch, input);
      if (learns) layers_.back().prepare_to_learn(context, cudnn, batch, input, before);
    }
  }

  void load(const Sample& given, std::size_t offset, Contrast given_contrast) override {
    const Sample sample = posted(queue_, given);
    const Contrast* posted_contrast = queue_.post_one(given_contrast);
    const unsigned frame_depth = torso_.frame.depth, stack = torso_.image.stack;
    const unsigned groups = torso_.depth / 8, patches = torso_.frame.size() / frame_depth;
    const std::size_t frame_bytes = torso_.frame.size();
    Eight<Number>* images = eights(images_);
    for_each(queue_, {}, {images_}, images_.size() / 8, [=] __device__(unsigned i) {
      const auto [background, scale] = *posted_contrast;
      const FrameId* ids = sample.layout.frames_of(sample[i / groups / patches], offset);
      const unsigned start = i / groups % patches * frame_depth, first = i % groups * 8;
      const auto pixels = [&](unsigned deep) {
        return reinterpret_cast<const std::uint8_t*>(sample.frames) +
               ids[deep / frame_depth] * frame_bytes + start + deep % frame_depth;
      };
      Eight<std::uint8_t> seen{}, behind{};
      if (frame_depth % 8 == 0) {
        seen = *reinterpret_cast<const Eight<std::uint8_t>*>(pixels(first));
        behind =
            *reinterpret_cast<const Eight<std::uint8_t>*>(background + start + first % frame_depth);
      } else {
#pragma unroll
        for (unsigned j = 0; j < 8; ++j) {
          if (first + j >= frame_depth * stack) continue;
          seen.at[j] = *pixels(first + j);
          behind.at[j] = background[start + (first + j) % frame_depth];
        }
      }
      Eight<Number> group;
      for (int j = 0; j < 8; ++j)
        group.at[j] = static_cast<float>(seen.at[j] - behind.at[j]) * scale;
      images[i] = group;
    });
  }

  void forward(const Network& network, Matrix features) override {
    const int last = static_cast<int>(layers_.size()) - 1;
    for (int i = 0; i <= last; ++i) {
      layers_[i].convolve(network.filters(i));
      if (i < last) layers_[i].activate(network.filters(i));
    }
    const ConstMatrix ours = network.filters(last);
    const Number* output = layers_[last].output.data();
    turn(
        queue_, {ours, layers_[last].output}, {features}, features.columns, features.rows,
        [=] __device__(int image, int feature) {
          const float sum = output[static_cast<std::size_t>(image) * features.rows + feature];
          return fmaxf(sum + ours[ours.rows - 1][feature % ours.columns], 0);
        },
        [=] __device__(int image, int feature, float value) { features[feature][image] = value; });
  }

  void backward(const Network& /*network*/, ConstMatrix delta, Network& gradient) override {
    Number* theirs = layers_.back().delta->data();
    turn(
        queue_, {delta}, {*layers_.back().delta}, delta.rows, delta.columns,
        [=] __device__(int feature, int image) { return delta[feature][image]; },
        [=] __device__(int feature, int image, float value) {
          theirs[static_cast<std::size_t>(image) * delta.rows + feature] = value;
        });
    for (int i = static_cast<int>(layers_.size()) - 1; i >= 0; --i) {
      layers_[i].backward(gradient.filters(i));
      if (i > 0) layers_[i - 1].gate_delta();
    }
  }

 private:
  Queue& queue_;
  Torso torso_;
  Array<Number> images_;
  std::deque<Layer<Number>> layers_;
};

}  // namespace

std::unique_ptr<Convolutions> make_convolutions(Context context, cudnnHandle_t cudnn,
                                                const Torso& torso, int batch, bool learns) {
  if (context.precision == Precision::bf16) {
    return std::make_unique<Layers<__nv_bfloat16>>(context, cudnn, torso, batch, learns);
  }
  return std::make_unique<Layers<float>>(context, cudnn, torso, batch, learns);
}

}  // namespace qlearn::nn::cuda
