#pragma once

// A best action's value is only a promise. It may be a hope that was never tested, or tie with a
// loop that pays nothing. The promise is kept where the Bellman equation holds all the way to an
// end.

#include <cstdint>
#include <vector>

#include "tabular/method.hpp"

namespace qlearn::tabular {

/// Whether the cell has been tried, and the same outcome again would change nothing.
bool holds(const Workbench& bench, std::size_t cell);

/// Each row's best action: one that is sure to earn its value if there is one, else the first.
/// Negative for a row that was never acted in.
std::vector<Action> greedy_actions(const Workbench& bench);

/// Tests whether `greedy_actions` would earn the values of given rows. It searches forwards from
/// them, so a test that fails is usually over at once.
class EarningTest {
 public:
  void grow(std::size_t rows);
  /// Forgets what was found: the table has changed.
  void reset();
  bool passes(const Workbench& bench, std::uint32_t start) {
    return reaches_an_end(bench, start) || circles(bench, start);
  }

 private:
  enum class Mark : std::uint8_t { unknown, searched, circling, earning };
  struct Frame {
    std::uint32_t row;
    Action next_to_try;
  };

  bool reaches_an_end(const Workbench& bench, std::uint32_t start);
  bool circles(const Workbench& bench, std::uint32_t start);

  std::vector<Mark> marks_;
  std::vector<Frame> path_;
};

}  // namespace qlearn::tabular
