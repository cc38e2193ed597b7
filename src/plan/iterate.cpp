#include "plan/iterate.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <optional>
#include <utility>

#include "core/fail.hpp"
#include "core/flush_denormals.hpp"
#include "plan/eliminate.hpp"

namespace qlearn::plan {
namespace {

constexpr double rounding = 4 * std::numeric_limits<double>::epsilon();
/// Values nearer than this share of their size are tied, and the action already held stays.
constexpr double tie = 16 * rounding;
constexpr int most_sweeps_per_policy = 24;
/// About how many policies elimination goes through.
constexpr double eliminations = 4;

/// What a sweep added to the values.
struct Rise {
  static constexpr std::uint32_t none = -1;

  double least = infinity;
  double most = 0;
  std::uint32_t first = none;  ///< The first state whose value rose by more than `share` of itself.

  void note(std::uint32_t state, double from, double to, double share) {
    least = std::min(least, to - from);
    most = std::max(most, to - from);
    if (first == none && to - from > share * std::abs(to)) first = state;
  }
};

/// Values start at a floor and only rise, and an action gives way only to a better one. So every
/// policy on the way earns its values, and ties stay with the homeward action.
class Solver {
 public:
  Solver(const Problem& problem, double tolerance, const Poll& poll, double most_work)
      : problem_(problem),
        tolerance_(tolerance),
        poll_(poll),
        most_work_(most_work),
        horizon_(1 / (1 - problem.gamma)),
        rewards_(std::ranges::minmax(problem.choices.reward)),
        values_(problem.states()) {
    // Rewards that cancel round a loop leave noise of their own size, which must not pass for gain.
    if (problem.gamma == 1) noise_ = std::max(0.0, std::min(-rewards_.min, rewards_.max));
  }

  Optimum run() && {
    const double direct = eliminations * elimination_cost(problem_);
    budget_ = std::isfinite(direct) ? direct : std::max(4e10, 5e3 * problem_.choices.cost());
    budget_ = std::min(budget_, most_work_);
    std::optional<double> bound;
    if (budget_ > most_sweeps_per_policy * problem_.choices.cost()) bound = by_sweeping();
    if (!bound && std::isfinite(direct)) bound = by_elimination();
    if (!bound || !std::isfinite(*bound)) {
      fail("episodes are too long, or rewards too large, for the values to settle; lower gamma");
    }
    return {std::move(values_), std::move(policy_), *bound};
  }

 private:
  struct Improvement {
    Rise rise;
    bool switched = false;  ///< Some state changed its action.
    bool spreads = false;   ///< Some value, however tiny, has yet to find its digits.
    bool sank = false;      ///< Some state is worth less than the floor.
  };

  double by_elimination() {
    policy_ = problem_.homeward;
    // Only rounding could keep a policy changing for this long, and the bound holds regardless.
    for (std::size_t rounds_left = 100 + problem_.choices.size();; --rounds_left) {
      most_work_ -= elimination_cost(problem_);
      if (most_work_ < 0) return infinity;
      const double steps = eliminate(problem_, policy_, values_);
      if (!std::isfinite(steps)) return infinity;
      const Improvement step = improve(values_);
      if (!step.switched || rounds_left == 0) return bound_for(step.rise.most, steps);
      // News of a reward may travel one state a sweep, and sweeps are the cheaper way to carry it.
      budget_ = elimination_cost(problem_) - problem_.choices.cost();
      while (budget_ > 0 && improve(values_).switched) {
      }
      if (poll_) poll_();
    }
  }

  /// Returns the error bound, or nothing once the budget is spent.
  std::optional<double> by_sweeping() {
    // With no discount the floor is a guess, which is lowered if it proves too high.
    start_from(std::min(0.0, rewards_.min) * std::min(horizon_, 16.0 * problem_.states()));
    for (unsigned round = 1; budget_ > 0; ++round) {
      if (poll_) poll_();
      const Improvement step = improve(previous());
      if (step.switched || round == 1) chain_.select(problem_.choices, policy_);
      const double gap = step.rise.most - (problem_.endless ? extrapolate(step.rise.least) : 0);
      const double size = largest();
      const double enough = (tolerance_ / horizon_ - rounding) * size;
      const double target = std::max(enough, 2 * tie * (size + noise_));

      if (gap > target || step.spreads) {
        if (problem_.gamma == 1 && std::has_single_bit(round)) check_for_loop();
        // A policy that is still changing is not worth evaluating closely.
        const double rough = step.switched && gap > target ? gap / 16 : 0;
        evaluate(problem_.endless ? std::max(rough, target / 2) : rough);
      } else if (step.sank) {
        start_from(1024 * floor_);
        round = 0;
      } else {
        const double steps = gap <= enough || problem_.endless ? horizon_ : count_steps();
        if (steps < infinity) return bound_for(gap, steps);
      }
    }
    return std::nullopt;
  }

  void start_from(double floor) {
    floor_ = floor;
    std::ranges::fill(values_, floor);
    policy_ = problem_.homeward;
  }

  /// What a sweep reads. Given an order that is the newest values (Gauss-Seidel). An endless model
  /// reads those of the last sweep, so that a rise which all states share can be extrapolated.
  std::span<const double> previous() { return problem_.endless ? previous_ = values_ : values_; }

  /// With no ends, a rise that all states share recurs in every later sweep, discounted (MacQueen).
  /// Adds all of that at once, and returns how much of the rise it was sure of.
  double extrapolate(double shared_rise) {
    const double sure = std::max(0.0, shared_rise - rounding * largest());
    for (double& value : values_) value += sure * (horizon_ - 1);
    return sure;
  }

  double bound_for(double gap, double steps) const { return (gap + rounding * largest()) * steps; }

  double largest() const {
    double size = 0;
    for (const double value : values_) size = std::max(size, std::abs(value));
    return size;
  }

  /// One sweep over every choice.
  Improvement improve(std::span<const double> from) {
    const FlushDenormals flush;
    Improvement step;
    for (std::uint32_t state = 0; state < problem_.states(); ++state) {
      std::uint32_t pick = policy_[state];
      double held = 0;
      double best = -infinity;
      for (auto row = problem_.first_choice[state]; row < problem_.first_choice[state + 1]; ++row) {
        const double worth = problem_.choices.worth(row, from);
        held = row == policy_[state] ? worth : held;
        pick = worth > best ? row : pick;
        best = std::max(best, worth);
      }
      const double old = values_[state];
      const double margin = tie * (std::abs(best) + noise_);
      if (best > std::max(held, old) + margin) {
        step.switched = true;
        policy_[state] = pick;
        held = best;
      }
      values_[state] = std::max(old, held);
      step.rise.note(state, old, std::max(old, best), infinity);
      step.spreads |= problem_.endless ? old == floor_ && held > old
                                       : held - old > std::max(tolerance_, tie) * std::abs(held);
      step.sank |= old == floor_ && held < old - margin;
    }
    budget_ -= problem_.choices.cost();
    return step;
  }

  /// One sweep over the policy's choices alone.
  Rise sweep(std::span<const double> from, std::span<double> to, std::uint32_t begin = 0) {
    const FlushDenormals flush;
    const double share = std::max(rounding, tolerance_ / horizon_ / 4);
    Rise rise;
    for (std::uint32_t state = begin; state < to.size(); ++state) {
      const double value = std::max(to[state], chain_.worth(state, from));
      rise.note(state, std::exchange(to[state], value), value, share);
    }
    budget_ -= chain_.cost();
    return rise;
  }

  void evaluate(double target) {
    std::uint32_t begin = 0;
    for (int i = 0; i < most_sweeps_per_policy; ++i) {
      const Rise rise = sweep(previous(), values_, begin);
      const double gap = rise.most - (problem_.endless ? rise.least : 0);
      if (gap <= target || rise.first == Rise::none) return;
      // The states near an end settle first, and need no more sweeps.
      if (!problem_.endless) begin = rise.first - std::min(rise.first, problem_.reach_ahead);
    }
  }

  /// A bound on how many steps the policy expects to take from any state, or infinity once the
  /// budget is spent. It overwrites the chain's rewards.
  double count_steps() {
    // Value over the mean cost of a step is a guess, and a good one where all steps cost alike.
    double paying = 0;
    double paid = std::numeric_limits<double>::min();
    for (const double reward : chain_.reward) {
      paying += reward != 0;
      paid += std::abs(reward);
    }
    std::vector<double> steps(values_);
    for (double& count : steps) count = std::abs(count) * paying / paid;
    std::ranges::fill(chain_.reward, 1);
    while (budget_ > 0) {
      const double rise = sweep(steps, steps).most;
      if (rise <= 0.5) return std::ranges::max(steps) / (1 - rise);
      if (poll_) poll_();
    }
    return infinity;
  }

  /// Rising values can only have closed a loop that gains.
  void check_for_loop() const {
    if (rewards_.max <= 0) return;
    std::vector<std::uint8_t> escapes(problem_.states());
    for (bool changed = true; std::exchange(changed, false);) {
      for (std::uint32_t state = 0; state < problem_.states(); ++state) {
        if (escapes[state]) continue;
        escapes[state] = chain_.leak[state] > 0 || values_[state] == floor_ ||
                         std::any_of(chain_.next.begin() + chain_.first[state],
                                     chain_.next.begin() + chain_.first[state + 1],
                                     [&](std::uint32_t next) { return escapes[next]; });
        changed |= escapes[state] != 0;
      }
    }
    for (std::uint32_t state = 0; state < problem_.states(); ++state) {
      if (!escapes[state] && chain_.reward[state] > 0) throw PaysForEver{problem_.order[state]};
    }
  }

  const Problem& problem_;
  double tolerance_;
  const Poll& poll_;
  double most_work_;
  double horizon_;
  std::ranges::minmax_result<double> rewards_;
  double noise_ = 0;
  double floor_ = 0;
  double budget_ = 0;
  std::vector<double> values_, previous_;
  std::vector<std::uint32_t> policy_;
  Rows chain_;  ///< The policy's rows.
};

}  // namespace

Optimum iterate(const Problem& problem, double tolerance, const Poll& poll, double most_work) {
  return problem.states() == 0 ? Optimum{} : Solver(problem, tolerance, poll, most_work).run();
}

}  // namespace qlearn::plan
