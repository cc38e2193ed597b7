#include "deep/sum_tree.hpp"

#include <algorithm>

namespace qlearn::deep {

SumTree::SumTree(std::size_t slots) {
  std::size_t below_a_node = ways;
  while (below_a_node < slots) below_a_node *= ways;
  std::size_t nodes = 0;
  for (; below_a_node > 1; below_a_node /= ways) {
    levels_.push_back(nodes);
    nodes += (slots + below_a_node - 1) / below_a_node;
  }
  nodes_.resize(nodes);
}

std::int64_t SumTree::start_of(const Node& node, unsigned child) {
  return node[(child - 1) % ways] * static_cast<std::int64_t>(child != 0);
}

std::int64_t SumTree::size_of(std::size_t slot) const {
  const Node& leaf = nodes_[levels_.back() + slot / ways];
  return leaf[slot % ways] - start_of(leaf, slot % ways);
}

void SumTree::resize(std::size_t slot, std::int64_t size) {
  // Eight neighbours in this list are the growth of a node's ends, for any child that grows.
  std::array<std::int64_t, 2 * ways> growth{};
  std::fill_n(&growth[ways], ways, size - size_of(slot));
  for (std::size_t level = levels_.size(); level-- > 0; slot /= ways) {
    Node& node = nodes_[levels_[level] + slot / ways];
    for (unsigned i = 0; i < ways; ++i) node[i] += growth[ways - slot % ways + i];
  }
}

void SumTree::find(std::span<std::int64_t> points, std::span<std::uint32_t> slots) const {
  std::ranges::fill(slots, 0);
  // All points go down a level together, so that their cache misses overlap.
  for (const std::size_t level : levels_) {
    for (std::size_t i = 0; i < points.size(); ++i) {
      const Node& node = nodes_[level + slots[i]];
      unsigned child = 0;
      for (unsigned step = ways / 2; step > 0; step /= 2) {
        child += step * static_cast<unsigned>(node[child + step - 1] <= points[i]);
      }
      points[i] -= start_of(node, child);
      slots[i] = slots[i] * ways + child;
    }
  }
}

}  // namespace qlearn::deep
