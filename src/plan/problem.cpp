#include "plan/problem.hpp"

#include <algorithm>
#include <numeric>

namespace qlearn::plan {
namespace {

void close_row(Rows& rows, double reward, double leak) {
  rows.reward.push_back(reward);
  rows.leak.push_back(leak);
  rows.first.push_back(rows.next.size());
}

void reserve(Rows& rows, std::size_t count, std::size_t weights) {
  rows.reward.reserve(count);
  rows.leak.reserve(count);
  rows.first.reserve(count + 1);
  rows.next.reserve(weights);
  rows.weight.reserve(weights);
}

/// Adds the row for one action, unless all it does is stay put for ever.
bool add_row(Problem& problem, std::uint32_t state, std::span<const Model::Outcome> outcomes,
             std::span<const std::uint32_t> place) {
  Rows& rows = problem.choices;
  const double gamma = problem.gamma;
  const double reward = expected_reward(outcomes);
  double leak = 1 - gamma;
  double moves = 0;
  bool repeats = false;
  std::uint32_t lowest = place[state];
  std::uint32_t highest = place[state];
  for (const auto& outcome : outcomes) {
    const double weight = gamma * outcome.probability;
    if (!goes_on(outcome)) {
      leak += weight;
    } else if (outcome.next == state && !problem.endless) {
      repeats = true;
    } else {
      const std::uint32_t next = place[outcome.next];
      rows.next.push_back(next);
      rows.weight.push_back(weight);
      moves += weight;
      lowest = std::min(lowest, next);
      highest = std::max(highest, next);
    }
  }
  problem.reach_back = std::max(problem.reach_back, place[state] - lowest);
  problem.reach_ahead = std::max(problem.reach_ahead, highest - place[state]);

  const double leaves = repeats ? leak + moves : 1;
  if (leaves == 0) {
    if (reward > 0) throw PaysForEver{state};
    return false;
  }
  if (repeats) {
    for (double& weight : std::span(rows.weight).subspan(rows.first.back())) weight /= leaves;
  }
  close_row(rows, reward / leaves, leak / leaves);
  return true;
}

}  // namespace

void Rows::select(const Rows& all, std::span<const std::uint32_t> chosen) {
  reward.resize(chosen.size());
  leak.resize(chosen.size());
  first.resize(chosen.size() + 1);
  for (std::size_t row = 0; row < chosen.size(); ++row) {
    reward[row] = all.reward[chosen[row]];
    leak[row] = all.leak[chosen[row]];
    first[row + 1] = first[row] + all.first[chosen[row] + 1] - all.first[chosen[row]];
  }
  next.resize(first.back());
  weight.resize(first.back());
  for (std::size_t row = 0; row < chosen.size(); ++row) {
    for (std::size_t to = first[row], from = all.first[chosen[row]]; to < first[row + 1]; ++to) {
      next[to] = all.next[from];
      weight[to] = all.weight[from++];
    }
  }
}

Problem::Problem(const Model& model, const Layout& layout, double discount)
    : gamma(discount), endless(layout.endless), order(layout.order), homeward(states()) {
  std::vector<std::uint32_t> place(model.states());
  for (std::uint32_t i = 0; i < states(); ++i) place[order[i]] = i;
  const auto most = std::accumulate(layout.usable.begin(), layout.usable.end(), order.size());
  reserve(choices, most, model.outcomes().size());
  action.reserve(most);
  first_choice.reserve(states() + 1);

  for (const std::uint32_t state : order) {
    const auto name_last_row = [&](Action taken) {
      if (taken == layout.homeward[state]) homeward[place[state]] = action.size();
      action.push_back(taken == Layout::rest ? layout.resting[state] : taken);
    };
    for (Action taken = 0; taken < model.actions(); ++taken) {
      if (!layout.usable[State{state} * model.actions() + taken]) continue;
      if (add_row(*this, state, model.outcomes(state, taken), place)) name_last_row(taken);
    }
    if (layout.can_rest(state)) {
      close_row(choices, 0, 1);
      name_last_row(Layout::rest);
    }
    first_choice.push_back(choices.size());
  }
}

}  // namespace qlearn::plan
