#include "deep/priorities.hpp"

#include <algorithm>
#include <cmath>

namespace qlearn::deep {

Priorities::Priorities(std::size_t slots, int batch, float alpha)
    : tree_(slots), alpha_(alpha), points_(batch), weights_(batch) {}

void Priorities::set(std::size_t slot, float priority) {
  constexpr float most = one * one;
  const float scaled = one * std::pow(priority, alpha_);
  // In this order NaN becomes 1, so an overflow is reported by the learner and not here.
  const auto size = static_cast<std::int64_t>(std::min(std::max(1.0F, scaled), most));
  tree_.resize(slot, size);
  highest_ = std::max(highest_, size);
}

std::span<const float> Priorities::draw(Random& random, float beta,
                                        std::span<std::uint32_t> picks) {
  const std::int64_t total = tree_.total();
  const double part = static_cast<double>(total) / static_cast<double>(picks.size());
  for (int i = 0; i < std::ssize(picks); ++i) {
    points_[i] = std::min(static_cast<std::int64_t>(random.uniform(i, i + 1) * part), total - 1);
  }
  tree_.find(points_, picks);

  std::ranges::transform(picks, weights_.begin(), [&](auto pick) { return tree_.size_of(pick); });
  const float least = std::ranges::min(weights_);
  for (float& weight : weights_) weight = std::pow(least / weight, beta);
  return weights_;
}

}  // namespace qlearn::deep
