#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/memory.hpp"
#include "qlearn/archive.hpp"

namespace qlearn::deep {

/// A size for each slot, laid end to end, and a quick way to find the slot at any point.
/// Sizes are whole numbers, so the sums are exact however often they change.
class SumTree {
 public:
  /// All sizes start at 0.
  explicit SumTree(std::size_t slots);

  std::int64_t total() const { return nodes_.front().back(); }
  std::int64_t size_of(std::size_t slot) const;
  void resize(std::size_t slot, std::int64_t size);

  /// The slot that holds each point in [0, total). It uses the points up.
  void find(std::span<std::int64_t> points, std::span<std::uint32_t> slots) const;

  void keep(Archive& archive) { archive("nodes", nodes_); }

 private:
  static constexpr unsigned ways = 8;
  /// Where each of eight children ends: one cache line, and no branch in searching it.
  using Node = std::array<std::int64_t, ways>;

  static std::int64_t start_of(const Node& node, unsigned child);

  std::vector<std::size_t> levels_;  ///< Where each begins among the nodes, from the root down.
  AlignedVector<Node> nodes_;
};

}  // namespace qlearn::deep
