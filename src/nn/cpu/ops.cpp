#include "nn/ops.hpp"

#include <algorithm>
#include <cstring>

#include "core/simd_targets.hpp"
#include "nn/one_hot.hpp"
#include "rules/explore.hpp"
#include "rules/losses.hpp"
#include "rules/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "nn/cpu/ops.cpp"
#include <hwy/foreach_target.h>

#include "core/quads-inl.hpp"
#include "nn/cpu/layer_norm-inl.hpp"
#include "nn/cpu/multiply-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace qlearn::nn::HWY_NAMESPACE {

using qlearn::HWY_NAMESPACE::gather_quads;

HWY_INLINE rules::Row column_of(ConstMatrix q, int column) {
  return {q.data + column, q.rows, static_cast<int>(q.stride)};
}

class Kernels final : public CpuOps {
 public:
  // The last quad of an observation may run on by three numbers, which are still in its record.
  void gather(const Sample& sample, std::size_t offset, const float* mean, const float* scale,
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

  void gather_one_hot(const Sample& sample, std::size_t offset, std::span<const State> factors,
                      Matrix out) const override {
    std::fill(out[0], out[out.rows], 0.0F);
    for (int i = 0; i < sample.size(); ++i) {
      State state = 0;
      std::memcpy(&state, sample[i] + offset, sizeof state);
      for_each_hot(state, factors, out.rows, [&](int row) { out[row][i] = 1; });
    }
  }

  void multiply(Strided a, ConstMatrix b, Matrix c, Finish finish) const override {
    multiply_strips({a, b, c, finish});
  }

  void transpose(ConstMatrix from, Matrix to) const override {
    for (int row = 0; row < padded(from.rows); row += lanes) {
      const auto inside = hn::FirstN(d, std::clamp(from.rows - row, 0, lanes));
      for (int column = 0; column < from.columns; column += 4) {
        Vector quad[4];
        gather_quads(d, [&](int i) { return from[row + i] + column; }, quad);
        for (int j = 0; j < 4; ++j) {
          hn::Store(hn::IfThenElseZero(inside, quad[j]), d, to[column + j] + row);
        }
      }
    }
  }

  void add_outer(ConstMatrix base, ConstMatrix factors, const float* down, const float* across,
                 Matrix out) const override {
    for (int row = 0; row < out.rows; ++row) {
      for (int column = 0; column < out.columns; column += lanes) {
        const Vector outer = hn::Set(d, down[row]) * hn::Load(d, across + column);
        const Vector start = base.data == nullptr ? hn::Zero(d) : hn::Load(d, base[row] + column);
        hn::Store(hn::MulAdd(hn::Load(d, factors[row] + column), outer, start), d,
                  out[row] + column);
      }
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
    for (int i = 0; i < sample.size(); ++i) {
      const rules::Return earned = sample.layout.step_of(sample[i]).earned;
      const float next_value = rules::double_q_value(column_of(picker, i), column_of(valuer, i),
                                                     sample.layout.mask_of(sample[i]));
      targets[i] = rules::td_target(earned.reward, earned.discount, next_value);
    }
  }

  void munchausen_targets(const Sample& sample, rules::Munchausen rule, ConstMatrix before,
                          ConstMatrix picker, ConstMatrix valuer, float* targets) const override {
    const RecordLayout& layout = sample.layout;
    for (int i = 0; i < sample.size(); ++i) {
      const auto [action, earned] = layout.step_of(sample[i]);
      const float bonus = rule.bonus(column_of(before, i), layout.mask_before(sample[i]), action);
      const float next_value =
          rule.soft_value(column_of(picker, i), column_of(valuer, i), layout.mask_of(sample[i]));
      targets[i] = rules::td_target(earned.reward + bonus, earned.discount, next_value);
    }
  }

  void td_gradient(const Sample& sample, const Objective& objective, const float* targets,
                   float* errors, Matrix q) const override {
    const auto action = [&](int i) { return sample.layout.step_of(sample[i]).action; };
    for (int i = 0; i < sample.size(); ++i) errors[i] = q[action(i)][i] - targets[i];
    const float per_unit = 1 / objective.unit;
    const float even_share = per_unit / static_cast<float>(sample.size());
    if (objective.cql == 0) std::fill(q[0], q[q.rows], 0.0F);
    for (int i = 0; i < sample.size(); ++i) {
      const float share = even_share * sample.weight(i);
      if (objective.cql > 0) {
        const auto softmax = rules::Boltzmann::at_temperature(
            column_of(q, i), sample.layout.mask_before(sample[i]), objective.unit);
        for (Action a = 0; a < q.rows; ++a) q[a][i] = share * objective.cql * softmax.chance(a);
      }
      const float slope = rules::loss_slope(objective.loss, errors[i] * per_unit);
      q[action(i)][i] += share * (slope - objective.cql);
    }
  }

  float squared_norm(std::span<const float> values, float scale) const override {
    Vector sum = hn::Zero(d);
    for (std::size_t i = 0; i < values.size(); i += lanes) {
      const Vector x = hn::Load(d, &values[i]) * hn::Set(d, scale);
      sum = hn::MulAdd(x, x, sum);
    }
    return hn::GetLane(hn::SumOfLanes(d, sum));
  }

  void move_towards(std::span<float> values, const float* goal, float share) const override {
    for (std::size_t i = 0; i < values.size(); i += lanes) {
      const Vector x = hn::Load(d, &values[i]);
      hn::Store(hn::MulAdd(hn::Set(d, share), hn::Load(d, goal + i) - x, x), d, &values[i]);
    }
  }

  void adam(AdamStep step, const float* gradient, float* mean, float* square,
            std::span<float> parameters) const override {
    for (std::size_t i = 0; i < parameters.size(); i += lanes) {
      const Vector g = hn::Load(d, gradient + i) * hn::Set(d, step.gradient_scale);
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
