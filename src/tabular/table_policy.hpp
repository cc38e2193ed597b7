#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "core/learner.hpp"
#include "tabular/row_index.hpp"
#include "tabular/table.hpp"

namespace qlearn::tabular {

/// A finished table. It names each state's action, because the values alone may tie between an
/// action that earns them and one that circles.
class TablePolicy final : public StoredPolicy {
 public:
  /// `q` and `visits` have a row for each of the index's rows, and a column for each action. A
  /// value of -infinity marks an action that is not allowed, and `no_action` a state never acted
  /// in.
  struct Contents {
    std::vector<float> q;
    std::vector<std::uint32_t> visits;
    std::vector<Action> actions;
  };
  static constexpr Action no_action = -1;

  TablePolicy(Spaces spaces, RowIndex index, Contents contents);
  /// A snapshot of a table that is learning.
  TablePolicy(Spaces spaces, RowIndex index, const Table& table, std::vector<Action> actions);
  static std::shared_ptr<const TablePolicy> read(Spaces spaces, const Tensors& tensors);

  const Spaces& spaces() const override { return spaces_; }
  using Policy::act;
  Action act(Observation observation, Mask allowed) const override;
  void q_values(Observation observation, std::span<float> q) const override;
  bool knows(Observation observation) const override;

  std::string_view kind() const override { return "table"; }
  Tensors tensors() const override;

  const RowIndex& index() const { return index_; }
  const Contents& contents() const { return contents_; }
  /// The state, or the number of the bin, that a row stands for.
  State key_of(State row) const { return index_.is_hashed() ? index_.keys()[row] : row; }
  rules::Row row(State row) const { return {&contents_.q[row * spaces_.actions], spaces_.actions}; }
  /// How many steps the learner took from a row's state.
  std::uint64_t visits(State row) const;

 private:
  Spaces spaces_;
  RowIndex index_;
  Contents contents_;
};

}  // namespace qlearn::tabular
