#pragma once

#include <span>
#include <vector>

#include "offline/log.hpp"
#include "plan/plan.hpp"

namespace qlearn::offline {

inline constexpr Action no_data = -1;

/// One logged action in one state.
struct Pair {
  std::uint32_t state;
  Action action;
  std::span<const Move> moves;
  double count;  ///< In all folds.
};

/// Where Q-learning on some folds of a log comes to rest.
struct Plan {
  Folds seen;
  Model model;
  std::vector<double> values, q;
  std::vector<Action> actions;  ///< `no_data` where there is none to choose from.
  /// The worst value in `q`. A state with no data is given it, or a policy with costs would steer
  /// out of the data.
  double worst = 0;
};

/// A log with finite states, as the model that its counts make.
class Counted {
 public:
  /// All three must outlive it.
  Counted(const Log& log, const Settings& settings, const plan::Poll& poll);

  const Log& log() const { return log_; }
  double gamma() const { return *settings_.gamma; }
  std::span<const Pair> pairs() const { return pairs_; }

  /// The best policy, under the settings `min_count` and `pessimism`.
  Plan best(Folds seen) const;
  /// The values of a given policy: fitted Q evaluation.
  Plan following(std::span<const Action> policy, Folds seen) const;

  /// The sum, and the sum of squares, of the targets r + gamma V(next) less `offset`.
  struct Errors {
    double count = 0, sum = 0, squares = 0;
    double lost = 0;  ///< How many led to a state with no data.
  };
  Errors errors(const Pair& pair, const Plan& plan, Folds among, double offset) const;

 private:
  /// Each pair's rewards are lowered by its penalty. An infinite one bars it.
  Plan solve(Folds seen, std::span<const double> penalties) const;
  Model model(Folds seen, std::span<const double> penalties, const std::vector<bool>& known,
              double worst, bool& uses_worst) const;

  const Log& log_;
  const Settings& settings_;
  const plan::Poll& poll_;
  std::vector<Pair> pairs_;
};

}  // namespace qlearn::offline
