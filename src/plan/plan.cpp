#include "plan/plan.hpp"

#include <algorithm>
#include <cmath>

#include "core/fail.hpp"
#include "plan/iterate.hpp"

namespace qlearn::plan {
namespace {

/// Everything but `q`. Throws PaysForEver.
Solution optimise(const Model& model, double gamma, double tolerance, const Poll& poll,
                  double most_work) {
  if (std::isnan(gamma) || gamma < 0 || gamma > 1)
    refuse("gamma must lie between 0 and 1, not {}", gamma);
  const Layout layout = lay_out(model, gamma);
  if (layout.has_traps && std::ranges::any_of(model.outcomes(), [](const auto& outcome) {
        return goes_on(outcome) && outcome.reward > 0;
      })) {
    // A state with no way out is worth -infinity only if no loop there pays.
    const Layout whole = lay_out_with_rests(model);
    iterate(Problem(model, whole, gamma), tolerance, poll, most_work);
  }
  const Problem problem(model, layout, gamma);
  const Optimum optimum = iterate(problem, tolerance, poll, most_work);

  Solution solution{.values = std::vector<double>(model.states()),
                    .policy = std::vector<Action>(model.states()),
                    .error_bound = optimum.error_bound};
  for (State state = 0; layout.has_traps && state < model.states(); ++state) {
    if (model.is_end(state)) continue;
    solution.values[state] = -infinity;
    while (!model.allows(state, solution.policy[state])) ++solution.policy[state];
  }
  for (std::uint32_t place = 0; place < problem.states(); ++place) {
    solution.values[layout.order[place]] = optimum.values[place];
    solution.policy[layout.order[place]] = problem.action[optimum.policy[place]];
  }
  for (const auto [state, probability] : model.starts()) {
    if (probability > 0) solution.start_value += probability * solution.values[state];
  }
  return solution;
}

std::vector<double> q_values(const Model& model, double gamma, std::span<const double> values) {
  std::vector<double> q;
  q.reserve(values.size() * model.actions());
  for (State state = 0; state < model.states(); ++state) {
    for (Action action = 0; action < model.actions(); ++action) {
      double sum = model.allows(state, action) ? 0 : -infinity;
      for (const auto& outcome : model.outcomes(state, action)) {
        const double later = goes_on(outcome) ? values[outcome.next] : 0;
        sum += outcome.probability * (outcome.reward + gamma * later);
      }
      q.push_back(sum);
    }
  }
  return q;
}

void check_precision(const Solution& solution, double tolerance) {
  double largest = 0;
  for (const double value : solution.values) {
    if (value != -infinity) largest = std::max(largest, std::abs(value));
  }
  if (solution.error_bound > std::max(0.01, 2 * tolerance) * largest) {
    fail("episodes are too long to bound the error in double precision; lower gamma");
  }
}

/// The one-action model of what `policy` does, over the states that it can reach.
Model following(const Model& model, std::span<const Action> policy) {
  constexpr std::uint32_t unseen = -1;
  std::vector<std::uint32_t> place(model.states(), unseen);
  std::vector<std::uint32_t> seen;
  const auto visit = [&](std::uint32_t state) {
    if (place[state] == unseen) {
      place[state] = seen.size();
      seen.push_back(state);
    }
    return place[state];
  };

  std::vector<Model::Start> starts;
  for (const auto [state, probability] : model.starts()) {
    if (probability > 0) starts.push_back({visit(state), probability});
  }
  std::vector<std::uint32_t> first{0};
  std::vector<Model::Outcome> outcomes;
  while (first.size() <= seen.size()) {
    const std::uint32_t state = seen[first.size() - 1];
    if (!model.is_end(state)) {
      const Action action = policy[state];
      if (action < 0 || action >= model.actions() || !model.allows(state, action)) {
        refuse("the policy takes action {} in state {}, where it is not allowed", action, state);
      }
      for (Model::Outcome outcome : model.outcomes(state, action)) {
        outcome.next = goes_on(outcome) ? visit(outcome.next) : place[state];
        outcomes.push_back(outcome);
      }
    }
    first.push_back(outcomes.size());
  }
  return {1, std::move(first), std::move(outcomes), std::move(starts)};
}

}  // namespace

Solution solve(const Model& model, const Spaces& spaces, double gamma, double tolerance,
               const Poll& poll, double most_work) {
  Solution solution;
  try {
    solution = optimise(model, gamma, tolerance, poll, most_work);
  } catch (const PaysForEver& loop) {
    refuse(
        "from state '{}' a loop collects rewards for ever, so at gamma 1 its value is infinite; "
        "use a gamma below 1, or make the loop end",
        spaces.state_label(loop.state));
  }
  check_precision(solution, tolerance);
  for (const auto [state, probability] : model.starts()) {
    if (probability > 0 && solution.values[state] == -infinity) {
      refuse(
          "from the start '{}' no policy is sure to reach an end, so at gamma 1 its costs add up "
          "for ever; open a way to an end, or use a gamma below 1",
          spaces.state_label(state));
    }
  }
  solution.q = q_values(model, gamma, solution.values);
  return solution;
}

double policy_value(const Model& model, double gamma, std::span<const Action> policy,
                    const Poll& poll, double most_work) {
  if (policy.size() != model.states()) {
    refuse("the policy has {} states, but the model has {}", policy.size(), model.states());
  }
  try {
    return optimise(following(model, policy), gamma, 1e-11, poll, most_work).start_value;
  } catch (const PaysForEver&) {
    return infinity;
  }
}

}  // namespace qlearn::plan
