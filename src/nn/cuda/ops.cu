#include "nn/cuda/launch.hpp"
#include "nn/cuda/parts.hpp"
#include "nn/one_hot.hpp"
#include "nn/one_item.hpp"

namespace qlearn::nn::cuda {
namespace {

// LayerNorm's blocks: a few columns each, so that a small batch still makes several.
constexpr int norm_columns = 8, norm_rows = 64;

/// The mean of `term(row)` over the rows of the thread's column.
template <class Term>
__device__ float column_mean(int rows, Term term) {
  float sum = 0;
#pragma unroll 8
  for (int row = threadIdx.y; row < rows; row += norm_rows) sum += term(row);
  return sum_down<norm_columns, norm_rows>(sum) / static_cast<float>(rows);
}

__global__ void normalize(Matrix z, float* inverse_spread, Matrix out) {
  const int column = blockIdx.x * norm_columns + threadIdx.x;
  const float mean = column_mean(z.rows, [&](int row) { return z[row][column]; });
  const float variance = column_mean(z.rows, [&](int row) {
    const float centred = z[row][column] - mean;
    return centred * centred;
  });
  const float scale = 1 / sqrtf(variance + layer_norm_epsilon);
  if (threadIdx.y == 0) inverse_spread[column] = scale;
  for (int row = threadIdx.y; row < z.rows; row += norm_rows) {
    const float normal = (z[row][column] - mean) * scale;
    z[row][column] = normal;
    out[row][column] = fmaxf(normal, 0);
  }
}

__global__ void normalize_gradient(ConstMatrix z, const float* inverse_spread, Matrix gradient) {
  const int column = blockIdx.x * norm_columns + threadIdx.x;
  const float mean = column_mean(z.rows, [&](int row) { return gradient[row][column]; });
  const float along =
      column_mean(z.rows, [&](int row) { return gradient[row][column] * z[row][column]; });
  for (int row = threadIdx.y; row < z.rows; row += norm_rows) {
    float& value = gradient[row][column];
    value = (value - mean - z[row][column] * along) * inverse_spread[column];
  }
}

/// Each block leaves the sum of its share.
__global__ void sum_squares(std::span<const float> body, std::span<const float> head,
                            const float* unit, float* sums) {
  float sum = 0;
  const std::size_t first = blockIdx.x * block_threads + threadIdx.y;
  const std::size_t step = gridDim.x * block_threads;
  for (std::size_t i = first; i < body.size(); i += step) sum += body[i] * body[i];
  for (std::size_t i = first; i < head.size(); i += step) {
    const float value = head[i] * *unit;
    sum += value * value;
  }
  sum = sum_down<1, block_threads>(sum);
  if (threadIdx.y == 0) sums[blockIdx.x] = sum;
}

__global__ void finish_clipping(float limit, float* sums) {
  const float total = sum_down<1, Ops::clipping_floats>(sums[threadIdx.y]);
  if (threadIdx.y == 0) sums[0] = clipping_factor(total, limit);
}

/// Four floats, which move to and from memory at once.
struct alignas(16) Four {
  float at[4];
};

class Kernels final : public Ops {
 public:
  explicit Kernels(Queue& queue) : queue_(queue) {}

  void gather(const Sample& given, std::size_t offset, Given<float> given_mean,
              Given<float> given_scale, Matrix out) const override {
    const Sample sample = posted(queue_, given);
    const auto mean = queue_.post(given_mean), scale = queue_.post(given_scale);
    for_each(queue_, {}, {out}, mean.size() * sample.size(), [=] __device__(std::size_t i) {
      const int row = i / sample.size(), column = i % sample.size();
      const float value = reinterpret_cast<const float*>(sample[column] + offset)[row];
      out[row][column] = (value - mean[row]) * scale[row];
    });
  }

  void gather_one_hot(const Sample& given, std::size_t offset, Given<State> given_factors,
                      Matrix out) const override {
    for_each(queue_, {}, {out}, out.values().size(),
             [=] __device__(std::size_t i) { out.data[i] = 0; });
    const Sample sample = posted(queue_, given);
    const auto factors = queue_.post(given_factors);
    for_each(queue_, {}, {out}, sample.size(), [=] __device__(int i) {
      State state = 0;
      memcpy(&state, sample[i] + offset, sizeof state);
      for_each_hot(state, factors, out.rows, [&](int row) { out[row][i] = 1; });
    });
  }

  void add_outer(ConstMatrix base, ConstMatrix factors, Given<float> given_down,
                 Given<float> given_across, Matrix out) const override {
    const auto down = queue_.post(given_down), across = queue_.post(given_across);
    for_each(queue_, {base, factors}, {out}, out.values().size(), [=] __device__(std::size_t i) {
      const float outer = down[i / out.stride] * across[i % out.stride];
      out.data[i] = fmaf(factors.data[i], outer, base.data == nullptr ? 0 : base.data[i]);
    });
  }

  void fold_dueling(ConstMatrix weights, Matrix layer) const override {
    for_each(queue_, {weights}, {layer}, layer.rows,
             [=] __device__(int row) { fold_row(weights[row], layer.columns, layer[row]); });
  }

  void split_dueling(ConstMatrix layer, float factor, Matrix weights) const override {
    for_each(queue_, {layer}, {weights}, layer.rows, [=] __device__(int row) {
      split_row(layer[row], layer.columns, factor, weights[row]);
    });
  }

  void layer_norm(Matrix z, float* inverse_spread, Matrix out) const override {
    queue_.submit({}, {z, out, std::span(inverse_spread, z.stride)}, [&] {
      normalize<<<blocks_for(z.columns, norm_columns), dim3(norm_columns, norm_rows), 0,
                  queue_.stream()>>>(z, inverse_spread, out);
    });
  }

  void layer_norm_gradient(ConstMatrix z, const float* inverse_spread,
                           Matrix gradient) const override {
    queue_.submit({z, std::span(inverse_spread, z.stride)}, {gradient}, [&] {
      normalize_gradient<<<blocks_for(z.columns, norm_columns), dim3(norm_columns, norm_rows), 0,
                           queue_.stream()>>>(z, inverse_spread, gradient);
    });
  }

  void td_targets(const Sample& given, ConstMatrix picker, ConstMatrix valuer,
                  float* targets) const override {
    const Sample sample = posted(queue_, given);
    for_each(queue_, {picker, valuer}, {std::span(targets, sample.size())}, sample.size(),
             [=] __device__(int i) { targets[i] = td_target_of(sample, i, picker, valuer); });
  }

  void munchausen_targets(const Sample& given, rules::Munchausen given_rule, ConstMatrix before,
                          ConstMatrix picker, ConstMatrix valuer, float* targets) const override {
    const Sample sample = posted(queue_, given);
    const rules::Munchausen* rule = queue_.post_one(given_rule);
    for_each(queue_, {before, picker, valuer}, {std::span(targets, sample.size())}, sample.size(),
             [=] __device__(int i) {
               targets[i] = munchausen_target_of(sample, i, *rule, before, picker, valuer);
             });
  }

  void td_gradient(const Sample& given, const Objective& given_objective, const float* targets,
                   float* errors, Matrix q) const override {
    const Sample sample = posted(queue_, given);
    const Objective* objective = queue_.post_one(given_objective);
    const std::size_t size = sample.size();
    for_each(queue_, {std::span(targets, size)}, {q, std::span(errors, size)}, size,
             [=] __device__(int i) {
               const float error = errors[i] = td_error_of(sample, i, targets[i], q);
               for (int a = 0; objective->cql == 0 && a < q.rows; ++a) q[a][i] = 0;
               write_gradient_of(sample, i, *objective, error, q);
             });
  }

  void clipping(std::span<const float> body, std::span<const float> head, float given_unit,
                float limit, float* factor) const override {
    const float* unit = queue_.post_one(given_unit);
    queue_.submit({body, head}, {std::span(factor, clipping_floats)}, [&] {
      sum_squares<<<clipping_floats, dim3(1, block_threads), 0, queue_.stream()>>>(body, head, unit,
                                                                                   factor);
      finish_clipping<<<1, dim3(1, clipping_floats), 0, queue_.stream()>>>(limit, factor);
    });
  }

  void move_towards(std::span<float> values, const float* goal, float share) const override {
    for_each(
        queue_, {std::span(goal, values.size())}, {values}, values.size(),
        [=] __device__(std::size_t i) { values[i] = fmaf(share, goal[i] - values[i], values[i]); });
  }

  void adam(AdamStep given, const float* gradient, float* mean, float* square,
            std::span<float> parameters) const override {
    const AdamStep* posted_step = queue_.post_one(given);
    const std::size_t size = parameters.size();
    for_each(queue_, {std::span(gradient, size), {given.clipping, sizeof(float)}},
             {std::span(mean, size), std::span(square, size), parameters}, size / 4,
             [=] __device__(std::size_t i) {
               const AdamStep step = *posted_step;
               const auto four = [&](float* values) -> Four& {
                 return reinterpret_cast<Four*>(values)[i];
               };
               const Four given_gradient = reinterpret_cast<const Four*>(gradient)[i];
               Four m = four(mean), v = four(square), p = four(parameters.data());
               for (int j = 0; j < 4; ++j) {
                 const float g = given_gradient.at[j] * step.scale();
                 m.at[j] += step.mean_rate * (g - m.at[j]);
                 v.at[j] += step.square_rate * (g * g - v.at[j]);
                 p.at[j] -= step.step_size * m.at[j] * rsqrtf(v.at[j] + step.epsilon_squared);
               }
               four(mean) = m;
               four(square) = v;
               four(parameters.data()) = p;
             });
  }

 private:
  Queue& queue_;
};

}  // namespace

std::shared_ptr<const Ops> make_ops(Queue& queue) {
  return std::make_shared<Kernels>(queue);
}

}  // namespace qlearn::nn::cuda
