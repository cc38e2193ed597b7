#include "run/exact.hpp"

#include <limits>

#include "core/text.hpp"
#include "rules/targets.hpp"
#include "tabular/table_policy.hpp"
#include "worlds/model.hpp"
#include "worlds/reach.hpp"

namespace qlearn::run {
namespace {

constexpr std::size_t most_outcomes = 2'000'000;
/// A second or two. A count and not a time, so that every machine gives the same result.
constexpr double most_planning = 2e9;

/// A planner that gives up costs a run its exact score, and nothing more.
std::optional<double> unless_it_gives_up(const std::function<double()>& planning) try {
  return planning();
} catch (const InputError&) {
  throw;
} catch (const Error&) {
  return std::nullopt;
}

}  // namespace

std::optional<double> optimal_start_value(const WorldSpec& world, double gamma) {
  if (!world.model || world.model->outcomes().size() > most_outcomes) return std::nullopt;
  return unless_it_gives_up([&] {
    return plan::solve(*world.model, world.spaces, gamma, 1e-9, {}, most_planning).start_value;
  });
}

ActionSet allowed_in(const Model& model, State state) {
  ActionSet allowed(model.actions());
  for (Action action = 0; action < model.actions(); ++action) {
    if (model.allows(state, action)) allowed.insert(action);
  }
  return allowed;
}

std::optional<double> true_start_value(const Policy& policy, const Model& model, double gamma) {
  std::vector<Action> actions(model.states());
  for (State state = 0; state < model.states(); ++state) {
    if (!model.is_end(state)) actions[state] = policy.act(state, allowed_in(model, state));
  }
  return unless_it_gives_up(
      [&] { return plan::policy_value(model, gamma, actions, {}, most_planning); });
}

double learned_start_value(const Policy& policy, const Model& model) {
  std::vector<float> q(model.actions());
  double value = 0;
  for (const auto [state, probability] : model.starts()) {
    if (model.is_end(state)) continue;
    policy.q_values(state, q);
    value += probability * rules::best_value({q}, allowed_in(model, state));
  }
  return value;
}

void check_floats_suffice(const WorldSpec& world, double gamma) {
  if (!world.model || !world.traits.deterministic || !world.traits.best_reward || gamma == 0)
    return;
  const auto [going_on, last] = *world.traits.best_reward;
  const bool ending_pays = going_on <= 0 && last * (1 - gamma) > going_on;
  if (!ending_pays || gamma == 1) return;
  const std::int64_t moves = worlds::longest_shortest_way(*world.model).value_or(0);
  auto value = static_cast<float>(last);
  for (std::int64_t move = 1; move < moves; ++move) {
    const float farther =
        rules::td_target(static_cast<float>(going_on), static_cast<float>(gamma), value);
    if (farther >= value || (farther > 0 && farther < std::numeric_limits<float>::min() * 2)) {
      refuse(
          "the end is {} moves away, and with gamma {} a table's 32-bit values cannot tell a way "
          "of more than {} moves from a longer one. Raise gamma, or use solve",
          with_commas(moves), gamma, with_commas(move));
    }
    value = farther;
  }
}

std::shared_ptr<const StoredPolicy> policy_of(const plan::Solution& solution,
                                              const WorldSpec& world) {
  using tabular::TablePolicy;
  const Model& model = *world.model;
  tabular::RowIndex index(world.spaces, {});
  TablePolicy::Contents contents{.q = {solution.q.begin(), solution.q.end()},
                                 .visits = std::vector<std::uint32_t>(solution.q.size()),
                                 .actions = solution.policy};
  for (State state = 0; state < model.states(); ++state) {
    index.add(state);
    if (model.is_end(state)) contents.actions[state] = TablePolicy::no_action;
  }
  return std::make_shared<TablePolicy>(world.spaces, std::move(index), std::move(contents));
}

}  // namespace qlearn::run
