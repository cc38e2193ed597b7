#pragma once

#include <cstdint>
#include <span>

#include "core/memory.hpp"
#include "qlearn/archive.hpp"
#include "qlearn/spaces.hpp"
#include "rules/row.hpp"
#include "rules/targets.hpp"

namespace qlearn::tabular {

/// What an action did the first time it was taken in a state.
struct FirstOutcome {
  static constexpr std::uint32_t terminated = (1U << 31U) - 1;

  std::uint32_t next : 31;   ///< A row, or `terminated`.
  std::uint32_t varied : 1;  ///< A later try went otherwise.
  float reward;
};

/// Q values, and what has been seen of each state and action. A "cell" is one such pair.
class Table {
 public:
  Table(const Spaces& spaces, float initial_q);

  int actions() const { return actions_; }
  /// Cells in a row: the actions, padded so that kernels can load them four at a time.
  int stride() const { return stride_; }
  std::size_t rows() const { return rows_; }
  std::size_t cell(State row, Action action) const { return row * stride_ + action; }

  rules::Row row(State row) const { return {&q[cell(row, 0)], actions_}; }
  std::span<const std::uint32_t> visits_of(State row) const {
    return std::span(visits).subspan(cell(row, 0), actions_);
  }
  bool was_acted_in(State row) const;

  /// The actions seen to be allowed in a row.
  Mask allowed(State row) const {
    return mask_words_ == 0 ? Mask() : Mask(&allowed_[row * mask_words_]);
  }
  void note_allowed(State row, Mask mask);

  /// The best value where an outcome leads.
  float value_after(std::uint32_t next) const {
    return next == FirstOutcome::terminated ? 0 : rules::best_value(row(next), allowed(next));
  }

  bool fits_cache() const { return q.size() < cached_cells; }
  /// In a table too large for the cache, starts to load what the next steps will count.
  void prefetch_visits(std::span<const State> next_rows) const {
    if (fits_cache()) return;
    for (const State next : next_rows) __builtin_prefetch(&visits[cell(next, 0)]);
  }

  /// New rows get the initial value.
  void resize(std::size_t count);

  void keep(Archive& archive);

  AlignedVector<float> q;
  AlignedVector<std::uint32_t> visits;
  AlignedVector<FirstOutcome> first;  ///< Valid once a cell is visited.

 private:
  static constexpr std::size_t cached_cells = 1U << 17U;

  int actions_, stride_, mask_words_;
  float initial_q_;
  std::size_t rows_ = 0, most_rows_;
  std::vector<Mask::Word> allowed_;
};

}  // namespace qlearn::tabular
