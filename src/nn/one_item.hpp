// What the operations do for one transition or one row. The CPU calls these in a loop, and a GPU
// from many threads.
#pragma once

#include <cmath>

#include "core/anywhere.hpp"
#include "nn/ops.hpp"
#include "rules/explore.hpp"
#include "rules/losses.hpp"
#include "rules/targets.hpp"

namespace qlearn::nn {

constexpr rules::Row column_of(ConstMatrix q, int column) {
  return {q.data + column, q.rows, static_cast<int>(q.stride)};
}

QLEARN_ANYWHERE inline float td_target_of(const Sample& sample, int i, ConstMatrix picker,
                                          ConstMatrix valuer) {
  const rules::Return earned = sample.layout.step_of(sample[i]).earned;
  const float next_value = rules::double_q_value(column_of(picker, i), column_of(valuer, i),
                                                 sample.layout.mask_of(sample[i]));
  return rules::td_target(earned.reward, earned.discount, next_value);
}

QLEARN_ANYWHERE inline float munchausen_target_of(const Sample& sample, int i,
                                                  rules::Munchausen rule, ConstMatrix before,
                                                  ConstMatrix picker, ConstMatrix valuer) {
  const RecordLayout& layout = sample.layout;
  const auto [action, earned] = layout.step_of(sample[i]);
  const float bonus = rule.bonus(column_of(before, i), layout.mask_before(sample[i]), action);
  const float next_value =
      rule.soft_value(column_of(picker, i), column_of(valuer, i), layout.mask_of(sample[i]));
  return rules::td_target(earned.reward + bonus, earned.discount, next_value);
}

QLEARN_ANYWHERE inline float td_error_of(const Sample& sample, int i, float target, ConstMatrix q) {
  return q[sample.layout.step_of(sample[i]).action][i] - target;
}

/// Column i of `q` holds the Q values where there is a penalty, and otherwise zeros.
QLEARN_ANYWHERE inline void write_gradient_of(const Sample& sample, int i, Objective objective,
                                              float error, Matrix q) {
  const float per_unit = 1 / objective.unit;
  const float share = per_unit / static_cast<float>(sample.size()) * sample.weight(i);
  if (objective.cql > 0) {
    const auto softmax = rules::Boltzmann::at_temperature(
        column_of(q, i), sample.layout.mask_before(sample[i]), objective.unit);
    for (Action a = 0; a < q.rows; ++a) q[a][i] = share * objective.cql * softmax.chance(a);
  }
  const float slope = rules::loss_slope(objective.loss, error * per_unit);
  q[sample.layout.step_of(sample[i]).action][i] += share * (slope - objective.cql);
}

constexpr float mean_of(const float* row, int count) {
  float sum = 0;
  for (int i = 0; i < count; ++i) sum += row[i];
  return sum / static_cast<float>(count);
}

/// Q = V + A - mean A, where `weights` holds each action's A, and then V.
constexpr void fold_row(const float* weights, int actions, float* q) {
  const float shared = weights[actions] - mean_of(weights, actions);
  for (int a = 0; a < actions; ++a) q[a] = shared + weights[a];
}

/// Centres a row, and puts `factor` times its mean at its end.
constexpr void split_row(const float* q, int actions, float factor, float* weights) {
  const float mean = mean_of(q, actions);
  for (int a = 0; a < actions; ++a) weights[a] = q[a] - mean;
  weights[actions] = factor * mean;
}

QLEARN_ANYWHERE inline float clipping_factor(float sum_of_squares, float limit) {
  const float length = std::sqrt(sum_of_squares);
  return length > limit ? limit / length : 1;
}

}  // namespace qlearn::nn
