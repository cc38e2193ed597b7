#pragma once

#include "offline/counted.hpp"

namespace qlearn::offline {

/// An action that was logged less often than this in a state gives no idea of its spread.
inline constexpr int enough_visits = 5;

/// The states in which other data could well have made the plan choose another action.
std::vector<bool> close_calls(const Counted& counted, const Plan& plan);

/// Estimates a policy's value, by checking its plan against logged steps.
///
/// A plan's value of the start is off by exactly its mean TD error in each state, times how often
/// the policy gets there. Steps that the plan has not seen measure those errors fairly, so adding
/// them takes back what the policy gained by choosing lucky actions.
class Audit {
 public:
  /// At a close call, each fold both sways the others' choices and judges them. That ties the
  /// folds' errors together, and up to doubles their variance.
  explicit Audit(const Counted& counted, std::vector<bool> close = {})
      : counted_(counted), close_(std::move(close)) {
    close_.resize(counted.log().states());
  }

  /// Each fold is to be checked once.
  void check(const Plan& plan, Folds against);

  double mean() const { return starts_ + correction_; }
  double standard_error() const;

  /// In an episode, the count of steps that rest on too few logged ones, and that lead to no data.
  double thin_steps() const { return thin_; }
  double lost_steps() const { return lost_; }
  /// The share of steps in states where two actions were logged often enough to compare them.
  double compared() const { return steps_ > 0 ? compared_ / steps_ : 0; }

 private:
  const Counted& counted_;
  std::vector<bool> close_;
  double starts_ = 0, start_squares_ = 0;
  double correction_ = 0, variance_ = 0;
  double steps_ = 0, thin_ = 0, lost_ = 0, compared_ = 0;
};

}  // namespace qlearn::offline
