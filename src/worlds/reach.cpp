#include "worlds/reach.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

namespace qlearn::worlds {
namespace {

template <class Visit>
void for_each_outcome(const Model& model, Visit visit) {
  for (std::uint32_t state = 0; state < model.states(); ++state) {
    for (Action action = 0; action < model.actions(); ++action) {
      for (const Model::Outcome& outcome : model.outcomes(state, action)) visit(state, outcome);
    }
  }
}

}  // namespace

std::optional<std::int64_t> longest_shortest_way(const Model& model,
                                                 std::optional<std::uint32_t> goal) {
  // A breadth-first search backwards from one extra state, which stands for every end that counts.
  // The other ends lead to a second one, from which no search starts.
  const std::uint32_t end = model.states();
  const auto target = [&](const Model::Outcome& step) {
    if (!step.terminated) return step.next;
    return !goal || step.next == goal ? end : end + 1;
  };
  std::vector<std::uint32_t> first(end + 3);
  for (const Model::Outcome& outcome : model.outcomes()) ++first[target(outcome)];
  std::partial_sum(first.begin(), first.end(), first.begin());
  std::vector<std::uint32_t> sources(first.back());
  for_each_outcome(model, [&](std::uint32_t state, const Model::Outcome& outcome) {
    sources[--first[target(outcome)]] = state;
  });

  std::vector<std::uint32_t> moves(end + 1);  // 0 until a state is reached.
  std::vector<std::uint32_t> queue{end};
  for (std::size_t head = 0; head < queue.size(); ++head) {
    const std::uint32_t state = queue[head];
    for (std::uint32_t i = first[state]; i < first[state + 1]; ++i) {
      if (moves[sources[i]] != 0) continue;
      moves[sources[i]] = moves[state] + 1;
      queue.push_back(sources[i]);
    }
  }

  std::uint32_t longest = 0;
  for (const Model::Start& start : model.starts()) {
    if (moves[start.state] == 0) return std::nullopt;
    longest = std::max(longest, moves[start.state]);
  }
  return longest;
}

}  // namespace qlearn::worlds
