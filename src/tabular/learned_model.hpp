#pragma once

#include <cstdint>
#include <vector>

#include "tabular/round.hpp"
#include "tabular/table.hpp"

namespace qlearn::tabular {

/// The outcomes that were seen of each cell, counted.
class LearnedModel {
 public:
  void grow(const Table& table);
  void add(Table& table, const Round& round, int lane, std::size_t cell);

  /// The cells that have been tried.
  std::span<const std::uint64_t> tried() const { return tried_; }

  /// The mean of the one-step targets that the cell's outcomes give now.
  float target(const Table& table, std::size_t cell, float gamma) const;

  /// Calls `visit(cell)` for each cell that has led to `row`.
  template <class Visit>
  void for_each_leading_to(State row, Visit visit) const {
    for (Link i = first_into_[row]; i != none; i = edges_[i].next_into) visit(edges_[i].cell);
  }

  void keep(Archive& archive);

 private:
  using Link = std::uint32_t;
  static constexpr Link none = UINT32_MAX;

  /// One distinct outcome. It is linked into its cell's list and into its next row's.
  struct Edge {
    std::uint64_t cell;
    double count, reward_sum;
    std::uint64_t next;
    Link next_of_cell, next_into;
  };

  std::vector<Edge> edges_;
  std::vector<Link> first_of_cell_, first_into_;
  std::vector<std::uint64_t> tried_;
};

}  // namespace qlearn::tabular
