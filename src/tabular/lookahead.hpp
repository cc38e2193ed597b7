#pragma once

#include <algorithm>
#include <vector>

#include "tabular/round.hpp"

namespace qlearn::tabular {

/// In a table too large for the cache, loads the rows that the lanes will probably reach while the
/// world takes its step. On a grid, an action mostly moves as far as it did the last time. A guess
/// changes no result, so none of this is saved.
class Lookahead {
 public:
  explicit Lookahead(int actions) : moves_(actions) {}

  void see(const Round& round) {
    const int lane = round.lanes.begin;
    const State move = round.next.rows[lane] - round.from.rows[lane];
    State& last = moves_[round.actions[lane]];
    trust_ = std::clamp(trust_ + (move == last ? 1 : -1), -8, 8);
    if (move != 0) last = move;
  }

  void prefetch(const Table& table, const State* rows, const Action* actions, Lanes lanes) const {
    if (trust_ <= 0) return;
    const State last_row = table.rows() - 1;
    for (int lane = lanes.begin; lane < lanes.end; ++lane) {
      const State row = std::min(rows[lane] + moves_[actions[lane]], last_row);
      __builtin_prefetch(&table.q[table.cell(row, 0)]);
    }
  }

 private:
  std::vector<State> moves_;
  int trust_ = 0;
};

}  // namespace qlearn::tabular
