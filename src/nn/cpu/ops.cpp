#include <algorithm>
#include <cstring>

#include "core/simd_targets.hpp"
#include "nn/cpu/cpu_ops.hpp"
#include "nn/one_hot.hpp"
#include "nn/one_item.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "nn/cpu/ops.cpp"
#include <hwy/foreach_target.h>

#include "core/quads-inl.hpp"
#include "nn/cpu/images-inl.hpp"
#include "nn/cpu/layer_norm-inl.hpp"
#include "nn/cpu/multiply-inl.hpp"
#include "nn/cpu/sparse-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace qlearn::nn::HWY_NAMESPACE {

using qlearn::HWY_NAMESPACE::gather_quads;

HWY_INLINE float sum_of_squares(std::span<const float> values, float scale) {
  Vector sum = hn::Zero(d);
  for (std::size_t i = 0; i < values.size(); i += lanes) {
    const Vector x = hn::Load(d, &values[i]) * hn::Set(d, scale);
    sum = hn::MulAdd(x, x, sum);
  }
  return hn::GetLane(hn::SumOfLanes(d, sum));
}

class Kernels final : public CpuOps {
 public:
  // The last quad of an observation may run on by three numbers, which are still in its record.
  void gather(const Sample& sample, std::size_t offset, Given<float> mean, Given<float> scale,
              Matrix out) const override {
    for (int column = 0; column < out.columns; column += lanes) {
      const float* observations[lanes];
      for (int i = 0; i < lanes; ++i) {
        const std::byte* record = sample[std::min(column + i, out.columns - 1)];
        observations[i] = reinterpret_cast<const float*>(record + offset);
      }
      for (int first = 0; first < out.rows; first += 4) {
        Vector quad[4];
        gather_quads(d, [&](int i) { return observations[i] + first; }, quad);
        for (int row = first; row < std::min(first + 4, out.rows); ++row) {
          const Vector centred = quad[row - first] - hn::Set(d, mean[row]);
          hn::Store(centred * hn::Set(d, scale[row]), d, out[row] + column);
        }
      }
    }
  }

  void gather_one_hot(const Sample& sample, std::size_t offset, Given<State> factors,
                      Matrix out) const override {
    std::fill(out[0], out[out.rows], 0.0F);
    for (int i = 0; i < sample.size(); ++i) {
      State state = 0;
      std::memcpy(&state, sample[i] + offset, sizeof state);
      for_each_hot(state, factors, out.rows, [&](int row) { out[row][i] = 1; });
    }
  }

  void gather_image(const Torso& torso, const std::byte* frames, const FrameId* ids,
                    Contrast contrast, Precision precision, void* out) const override {
    if (precision == Precision::bf16) {
      interleave(torso, frames, ids, contrast, static_cast<std::uint16_t*>(out));
    } else {
      interleave(torso, frames, ids, contrast, static_cast<float*>(out));
    }
  }

  void multiply(Strided a, ConstMatrix b, Matrix c, Finish finish) const override {
    const Product product{a, b, c, finish};
    c.rows == 1 ? multiply_row(product) : multiply_strips(product);
  }

  void transpose(ConstMatrix from, Matrix to) const override {
    for (int row = 0; row < padded(from.rows); row += lanes) {
      const auto inside = hn::FirstN(d, std::clamp(from.rows - row, 0, lanes));
      const float* rows[lanes];
      for (int i = 0; i < lanes; ++i) rows[i] = from[std::min(row + i, from.rows - 1)];
      for (int column = 0; column < from.columns; column += 4) {
        Vector quad[4];
        gather_quads(d, [&](int i) { return rows[i] + column; }, quad);
#pragma GCC unroll 4
        for (int j = 0; j < 4; ++j) {
          if (column + j >= from.columns) break;
          hn::Store(hn::IfThenElseZero(inside, quad[j]), d, to[column + j] + row);
        }
      }
    }
  }

  void list_nonzeros(ConstMatrix matrix, const Lists& lists) const override {
    list_rows(matrix, lists);
  }

  void add_rows(const Sparse& x, const ConstMatrix& b, float* out) const override {
    add_strips(x, b.data, b.stride, out, b.columns);
  }

  void activate(Matrix rows, const float* biases) const override {
    for (int row = 0; row < rows.rows; ++row) {
      for (int i = 0; i < rows.columns; i += lanes) {
        hn::Store(relu(hn::Load(d, rows[row] + i) + hn::Load(d, biases + i)), d, rows[row] + i);
      }
    }
  }

  void multiply_where(const Sparse& wanted, ConstMatrix a, const float* x,
                      float* out) const override {
    for (int i = 0; i < wanted.count; ++i) {
      out[wanted.index(i)] = dot(a[wanted.index(i)], x, a.columns);
    }
  }

  void add_outer(ConstMatrix base, ConstMatrix factors, Given<float> down, Given<float> across,
                 Matrix out) const override {
    for (int row = 0; row < out.rows; ++row) {
      for (int column = 0; column < out.columns; column += lanes) {
        const Vector outer = hn::Set(d, down[row]) * hn::LoadU(d, &across[column]);
        const Vector start = base.data == nullptr ? hn::Zero(d) : hn::Load(d, base[row] + column);
        hn::Store(hn::MulAdd(hn::Load(d, factors[row] + column), outer, start), d,
                  out[row] + column);
      }
    }
  }

  void fold_dueling(ConstMatrix weights, Matrix layer) const override {
    for (int row = 0; row < layer.rows; ++row) fold_row(weights[row], layer.columns, layer[row]);
  }

  void split_dueling(ConstMatrix layer, float factor, Matrix weights) const override {
    for (int row = 0; row < layer.rows; ++row) {
      split_row(layer[row], layer.columns, factor, weights[row]);
    }
  }

  void layer_norm(Matrix z, float* inverse_spread, Matrix out) const override {
    normalize_columns(z, inverse_spread, out);
  }

  void layer_norm_gradient(ConstMatrix z, const float* inverse_spread,
                           Matrix gradient) const override {
    normalize_columns_gradient(z, inverse_spread, gradient);
  }

  void layer_norm_row(std::span<float> row) const override { normalize_row(row); }

  void td_targets(const Sample& sample, ConstMatrix picker, ConstMatrix valuer,
                  float* targets) const override {
    for (int i = 0; i < sample.size(); ++i) targets[i] = td_target_of(sample, i, picker, valuer);
  }

  void munchausen_targets(const Sample& sample, rules::Munchausen rule, ConstMatrix before,
                          ConstMatrix picker, ConstMatrix valuer, float* targets) const override {
    for (int i = 0; i < sample.size(); ++i) {
      targets[i] = munchausen_target_of(sample, i, rule, before, picker, valuer);
    }
  }

  void td_gradient(const Sample& sample, const Objective& objective, const float* targets,
                   float* errors, Matrix q) const override {
    for (int i = 0; i < sample.size(); ++i) errors[i] = td_error_of(sample, i, targets[i], q);
    if (objective.cql == 0) std::fill(q[0], q[q.rows], 0.0F);
    for (int i = 0; i < sample.size(); ++i) write_gradient_of(sample, i, objective, errors[i], q);
  }

  void clipping(std::span<const float> body, std::span<const float> head, float unit, float limit,
                float* factor) const override {
    *factor = clipping_factor(sum_of_squares(body, 1) + sum_of_squares(head, unit), limit);
  }

  void move_towards(std::span<float> values, const float* goal, float share) const override {
    for (std::size_t i = 0; i < values.size(); i += lanes) {
      const Vector x = hn::Load(d, &values[i]);
      hn::Store(hn::MulAdd(hn::Set(d, share), hn::Load(d, goal + i) - x, x), d, &values[i]);
    }
  }

  void adam(AdamStep step, const float* gradient, float* mean, float* square,
            std::span<float> parameters) const override {
    const Vector scale = hn::Set(d, step.scale());
    for (std::size_t i = 0; i < parameters.size(); i += lanes) {
      const Vector g = hn::Load(d, gradient + i) * scale;
      Vector m = hn::Load(d, mean + i);
      Vector v = hn::Load(d, square + i);
      m = hn::MulAdd(hn::Set(d, step.mean_rate), g - m, m);
      v = hn::MulAdd(hn::Set(d, step.square_rate), hn::MulSub(g, g, v), v);
      hn::Store(m, d, mean + i);
      hn::Store(v, d, square + i);
      const Vector move = m * hn::ApproximateReciprocalSqrt(v + hn::Set(d, step.epsilon_squared));
      float* p = &parameters[i];
      hn::Store(hn::NegMulAdd(hn::Set(d, step.step_size), move, hn::Load(d, p)), d, p);
    }
  }
};

const CpuOps* kernels() {
  static constexpr Kernels stateless;
  return &stateless;
}

}  // namespace qlearn::nn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace qlearn::nn {

HWY_EXPORT(kernels);

const CpuOps& cpu_ops() {
  return *HWY_DYNAMIC_DISPATCH(kernels)();
}

}  // namespace qlearn::nn
#endif
