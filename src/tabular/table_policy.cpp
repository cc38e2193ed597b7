#include "tabular/table_policy.hpp"

#include <cmath>
#include <numeric>

#include "rules/explore.hpp"

namespace qlearn::tabular {

TablePolicy::TablePolicy(Spaces spaces, RowIndex index, Contents contents)
    : spaces_(std::move(spaces)), index_(std::move(index)), contents_(std::move(contents)) {}

TablePolicy::TablePolicy(Spaces spaces, RowIndex index, const Table& table,
                         std::vector<Action> actions)
    : spaces_(std::move(spaces)), index_(std::move(index)) {
  auto& [q, visits, chosen] = contents_;
  chosen = std::move(actions);
  q.reserve(table.rows() * table.actions());
  visits.reserve(q.capacity());
  for (State row = 0; row < table.rows(); ++row) {
    const Mask allowed = chosen[row] == no_action ? Mask() : table.allowed(row);
    for (Action a = 0; a < table.actions(); ++a) {
      if (!std::isfinite(table.row(row)[a])) {
        fail("the table's values grew past what a float holds. Lower gamma, alpha or the rewards");
      }
      q.push_back(allowed.allows(a) ? table.row(row)[a] : rules::no_value);
      visits.push_back(table.visits_of(row)[a]);
    }
  }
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
