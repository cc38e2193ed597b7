#include "tabular/learned_model.hpp"

#include <utility>

namespace qlearn::tabular {

void LearnedModel::grow(const Table& table) {
  first_of_cell_.resize(table.q.size(), none);
  first_into_.resize(table.rows(), none);
}

void LearnedModel::add(Table& table, const Round& round, int lane, std::size_t cell) {
  if (first_of_cell_[cell] == none) tried_.push_back(cell);

  const std::uint32_t next = round.next_or_terminated(lane);
  Link i = first_of_cell_[cell];
  while (i != none && edges_[i].next != next) i = edges_[i].next_of_cell;
  if (i == none) {
    table.note_allowed(round.next.rows[lane], round.next.mask(lane));
    i = static_cast<Link>(edges_.size());
    const Link into = next == FirstOutcome::terminated ? none : std::exchange(first_into_[next], i);
    edges_.push_back({cell, 0, 0, next, std::exchange(first_of_cell_[cell], i), into});
  }
  edges_[i].count += 1;
  edges_[i].reward_sum += round.rewards[lane];
}

float LearnedModel::target(const Table& table, std::size_t cell, float gamma) const {
  double count = 0;
  double rewards = 0;
  double values = 0;
  for (Link i = first_of_cell_[cell]; i != none; i = edges_[i].next_of_cell) {
    count += edges_[i].count;
    rewards += edges_[i].reward_sum;
    values += edges_[i].count * table.value_after(static_cast<std::uint32_t>(edges_[i].next));
  }
  return rules::td_target(static_cast<float>(rewards / count), gamma,
                          static_cast<float>(values / count));
}

void LearnedModel::keep(Archive& archive) {
  archive.resizable("edges", edges_);
  archive.resizable("first_of_cell", first_of_cell_);
  archive.resizable("first_into", first_into_);
  archive.resizable("tried", tried_);
}

}  // namespace qlearn::tabular
