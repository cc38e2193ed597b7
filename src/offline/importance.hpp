#pragma once

#include <array>
#include <vector>

#include "offline/episodes.hpp"
#include "qlearn/results.hpp"

namespace qlearn::offline {

/// For the episodes of each fold, a policy's action in each of a log's states.
using Choices = std::array<std::vector<Action>, folds>;

/// Weighted importance sampling: the mean return of the episodes that happen to follow the policy,
/// each weighted by how unlikely that was. It needs no model, and so no Markov states.
class Importance final : public Sink {
 public:
  explicit Importance(const Choices& choices) : choices_(choices) {}

  void add(const Step& step, Episode& episode) override;

  Estimate estimate() const;
  double effective_episodes() const;

 private:
  const Choices& choices_;
  /// Weights are kept as shares of the largest so far, since long episodes would overflow them.
  double log_largest_ = 0;
  double episodes_ = 0, weights_ = 0, returns_ = 0;
  std::array<double, 3> squares_{};  ///< Of the weights, times the return to the power 0, 1 and 2.
};

}  // namespace qlearn::offline
