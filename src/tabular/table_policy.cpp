#include "tabular/table_policy.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "rules/explore.hpp"

namespace qlearn::tabular {
namespace {

/// Where a loop pays nothing it can tie with the way out. This works back from the ends through the
/// remembered outcomes of best actions, and gives each state that it reaches the way it came by.
void break_ties_towards_ends(const Table& table, std::span<Action> actions) {
  constexpr std::uint32_t none = UINT32_MAX;
  struct Way {
    std::uint32_t row;
    Action action;
    std::uint32_t next_into_same;
  };
  const auto end_row = static_cast<std::uint32_t>(table.rows());
  std::vector<Way> ways;
  std::vector<std::uint32_t> first_into(end_row + 1, none);
  for (std::uint32_t row = 0; row < end_row; ++row) {
    if (actions[row] == TablePolicy::no_action) continue;
    for (Action a = table.actions() - 1; a >= 0; --a) {
      const std::size_t cell = table.cell(row, a);
      if (table.visits[cell] == 0 || table.q[cell] != table.row(row)[actions[row]]) continue;
      auto& first = first_into[std::min<std::uint32_t>(table.first[cell].next, end_row)];
      ways.push_back({row, a, std::exchange(first, static_cast<std::uint32_t>(ways.size()))});
    }
  }
  std::vector<bool> is_reached(end_row);
  std::vector<std::uint32_t> queue{end_row};
  for (std::size_t head = 0; head < queue.size(); ++head) {
    for (auto i = first_into[queue[head]]; i != none; i = ways[i].next_into_same) {
      if (is_reached[ways[i].row]) continue;
      is_reached[ways[i].row] = true;
      actions[ways[i].row] = ways[i].action;
      queue.push_back(ways[i].row);
    }
  }
}

}  // namespace

TablePolicy::TablePolicy(Spaces spaces, RowIndex index, Contents contents)
    : spaces_(std::move(spaces)), index_(std::move(index)), contents_(std::move(contents)) {}

TablePolicy::TablePolicy(Spaces spaces, RowIndex index, const Table& table)
    : spaces_(std::move(spaces)), index_(std::move(index)) {
  auto& [q, visits, actions] = contents_;
  q.reserve(table.rows() * table.actions());
  visits.reserve(q.capacity());
  for (State row = 0; row < table.rows(); ++row) {
    const bool is_known = table.was_acted_in(row);
    const Mask allowed = is_known ? table.allowed(row) : Mask();
    for (Action a = 0; a < table.actions(); ++a) {
      if (!std::isfinite(table.row(row)[a])) {
        fail("the table's values grew past what a float holds. Lower gamma, alpha or the rewards");
      }
      q.push_back(allowed.allows(a) ? table.row(row)[a] : rules::no_value);
      visits.push_back(table.visits_of(row)[a]);
    }
    actions.push_back(is_known ? rules::best_action(table.row(row), allowed) : no_action);
  }
  break_ties_towards_ends(table, actions);
}

std::shared_ptr<const TablePolicy> TablePolicy::read(Spaces spaces, const Tensors& tensors) {
  const auto size = static_cast<std::size_t>(spaces.size);
  RowIndex index(spaces,
                 size == 0 ? std::vector<int>() : read_tensor<int>(tensors, "bins", {size}));
  if (index.is_hashed()) {
    const std::size_t count = find_tensor(tensors, "keys").bytes.size() / sizeof(State);
    for (const State key : read_tensor<State>(tensors, "keys", {count})) index.add(key);
  }
  const Tensor::Shape shape{index.rows(), static_cast<std::size_t>(spaces.actions)};
  Contents contents{read_tensor<float>(tensors, "q", shape),
                    read_tensor<std::uint32_t>(tensors, "visits", shape),
                    read_tensor<Action>(tensors, "action", {index.rows()})};
  for (const Action action : contents.actions) {
    if (action < no_action || action >= spaces.actions) refuse("there is no action {}", action);
  }
  return std::make_shared<TablePolicy>(std::move(spaces), std::move(index), std::move(contents));
}

Tensors TablePolicy::tensors() const {
  const Tensor::Shape shape{index_.rows(), static_cast<std::size_t>(spaces_.actions)};
  Tensors tensors;
  tensors["q"] = Tensor::of(contents_.q, shape);
  tensors["visits"] = Tensor::of(contents_.visits, shape);
  tensors["action"] = Tensor::of(contents_.actions, {index_.rows()});
  if (index_.is_hashed()) tensors["keys"] = Tensor::of(index_.keys(), {index_.rows()});
  if (spaces_.size > 0) tensors["bins"] = Tensor::of(index_.bins(), {index_.bins().size()});
  return tensors;
}

Action TablePolicy::act(Observation observation, Mask allowed) const {
  const auto found = index_.find(observation);
  if (!found) {
    return rules::pick_among(spaces_.actions, 0, [&](Action a) { return allowed.allows(a); }, 0);
  }
  const Action chosen = contents_.actions[*found];
  return chosen != no_action && allowed.allows(chosen) ? chosen
                                                       : rules::best_action(row(*found), allowed);
}

void TablePolicy::q_values(Observation observation, std::span<float> q) const {
  const auto found = index_.find(observation);
  for (Action a = 0; a < spaces_.actions; ++a) q[a] = found ? row(*found)[a] : 0;
}

std::uint64_t TablePolicy::visits(State row) const {
  const std::uint32_t* first = &contents_.visits[row * spaces_.actions];
  return std::accumulate(first, first + spaces_.actions, std::uint64_t{0});
}

bool TablePolicy::knows(Observation observation) const {
  const auto found = index_.find(observation);
  return found && contents_.actions[*found] != no_action;
}

}  // namespace qlearn::tabular
