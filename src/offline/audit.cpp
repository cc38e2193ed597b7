#include "offline/audit.hpp"

#include <algorithm>
#include <cmath>

namespace qlearn::offline {
namespace {

/// How often an episode under the plan visits each state, with each visit discounted.
std::vector<double> occupancy(const Plan& plan, double gamma) {
  constexpr double negligible = 1e-4;
  constexpr int most_sweeps = 10'000;
  const std::size_t states = plan.actions.size();
  std::vector<double> visits(states), arriving(states), moved(states), before(states);
  for (const auto [state, probability] : plan.model.starts()) arriving[state] += probability;

  double mass_before = 0;
  for (int sweep = 0; sweep < most_sweeps; ++sweep) {
    double mass = 0;
    for (std::size_t state = 0; state < states; ++state) {
      const double here = moved[state] = std::exchange(arriving[state], 0);
      mass += here;
      visits[state] += here;
      if (here < 1e-30 || plan.actions[state] == no_data) continue;
      for (const Model::Outcome& outcome : plan.model.outcomes(state, plan.actions[state])) {
        if (!outcome.terminated) arriving[outcome.next] += gamma * outcome.probability * here;
      }
    }
    if (mass < negligible) break;

    // Once each sweep is a smaller copy of the last, the rest is a geometric series.
    const double ratio = sweep == 0 ? 0 : mass / mass_before;
    double change = 0;
    for (std::size_t state = 0; state < states; ++state)
      change += std::abs(moved[state] - ratio * before[state]);
    if (change < negligible * mass && sweep > 1) {
      const double rest = std::min<double>(ratio / std::max(1 - ratio, 0.0), 1e6);
      for (std::size_t state = 0; state < states; ++state) visits[state] += rest * moved[state];
      break;
    }
    std::swap(moved, before);
    mass_before = mass;
  }
  return visits;
}

}  // namespace

std::vector<bool> close_calls(const Counted& counted, const Plan& plan) {
  constexpr double clear_lead = 4;  // In standard errors.
  const std::size_t states = plan.actions.size();
  std::vector<Counted::Errors> chosen(states);
  for (const Pair& pair : counted.pairs()) {
    if (plan.actions[pair.state] == pair.action)
      chosen[pair.state] = counted.errors(pair, plan, plan.seen, plan.values[pair.state]);
  }
  std::vector<bool> close(states);
  for (const auto& [state, action, moves, count] : counted.pairs()) {
    if (plan.actions[state] == action) continue;
    const Counted::Errors& own = chosen[state];
    const double lead =
        plan.values[state] - plan.q[std::size_t{state} * counted.log().spaces.actions + action];
    const double variance = own.squares / own.count * (1 / own.count + 1 / count);
    if (lead * lead < clear_lead * clear_lead * variance) close[state] = true;
  }
  return close;
}

void Audit::check(const Plan& plan, Folds against) {
  const Log& log = counted_.log();
  const double episodes = count_episodes(log, Folds::all());
  for (const Start& start : log.starts) {
    if (!against.has(start.fold)) continue;
    const double share = start.count / episodes;
    const double value = plan.values[start.state];
    starts_ += share * value;
    start_squares_ += share * value * value;
    lost_ += plan.actions[start.state] == no_data ? share : 0;
  }

  const double share_checked = count_episodes(log, against) / episodes;
  std::vector<int> rivals(log.states());
  for (const Pair& pair : counted_.pairs())
    rivals[pair.state] += pair.count >= enough_visits ? 1 : 0;
  const std::vector<double> visits = occupancy(plan, counted_.gamma());
  for (const Pair& pair : counted_.pairs()) {
    if (plan.actions[pair.state] != pair.action || visits[pair.state] == 0) continue;
    const auto errors = counted_.errors(pair, plan, against, plan.values[pair.state]);
    const double weight = visits[pair.state] / pair.count;
    correction_ += weight * errors.sum;
    variance_ += (close_[pair.state] ? 2 : 1) * weight * weight * errors.squares;
    lost_ += weight * errors.lost;

    const double steps = visits[pair.state] * share_checked;
    steps_ += steps;
    thin_ += pair.count < enough_visits ? steps : 0;
    compared_ += rivals[pair.state] > 1 ? steps : 0;
  }
}

double Audit::standard_error() const {
  const double episodes = count_episodes(counted_.log(), Folds::all());
  return std::sqrt(std::max(variance_ + (start_squares_ - starts_ * starts_) / episodes, 0.0));
}

}  // namespace qlearn::offline
