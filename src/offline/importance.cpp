#include "offline/importance.hpp"

#include <algorithm>
#include <cmath>

#include "offline/estimate.hpp"

namespace qlearn::offline {

void Importance::add(const Step& step, Episode& episode) {
  episodes_ += episode.length == 1 ? 1 : 0;
  if (choices_[episode.fold][step.state] != step.action) episode.log_weight = -INFINITY;
  if (episode.log_weight == -INFINITY) return;
  episode.log_weight -= std::log(double{step.probability});
  if (step.ending == Ending::none) return;

  if (episode.log_weight > log_largest_) {
    const double shrink = std::exp(log_largest_ - episode.log_weight);
    weights_ *= shrink;
    returns_ *= shrink;
    for (double& sum : squares_) sum *= shrink * shrink;
    log_largest_ = episode.log_weight;
  }
  const double weight = std::exp(episode.log_weight - log_largest_);
  weights_ += weight;
  returns_ += weight * episode.discounted;
  for (double term = weight * weight; double& sum : squares_) {
    sum += term;
    term *= episode.discounted;
  }
}

Estimate Importance::estimate() const {
  const double mean = returns_ / weights_;
  const double spread = squares_[2] - 2 * mean * squares_[1] + mean * mean * squares_[0];
  const Estimate estimate =
      estimate_of(mean, std::sqrt(std::max(spread, 0.0)) / weights_, effective_episodes());
  // The weights have a heavy tail, and average 1 only if the log holds its share of that tail.
  const double mean_weight = std::exp(log_largest_) * weights_ / episodes_;
  const bool is_whole = effective_episodes() >= 100 && std::abs(mean_weight - 1) <= 0.2;
  return is_whole ? estimate : Estimate{estimate.mean};
}

double Importance::effective_episodes() const {
  return weights_ > 0 ? weights_ * weights_ / squares_[0] : 0;
}

}  // namespace qlearn::offline
