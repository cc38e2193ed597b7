#include "tabular/earned_ways.hpp"

#include <algorithm>
#include <utility>

namespace qlearn::tabular {
namespace {

bool is_best_and_holds(const Workbench& bench, std::uint32_t row, Action action) {
  const std::size_t cell = bench.table.cell(row, action);
  return bench.table.q[cell] == bench.table.value_after(row) && holds(bench, cell);
}

Action first_best(const Table& table, State row) {
  return rules::best_action(table.row(row), table.allowed(row));
}

}  // namespace

bool holds(const Workbench& bench, std::size_t cell) {
  const Table& table = bench.table;
  if (table.visits[cell] == 0) return false;
  const FirstOutcome outcome = table.first[cell];
  const float target =
      rules::td_target(outcome.reward, bench.gamma, table.value_after(outcome.next));
  return rules::move_towards(table.q[cell], target, bench.alpha(cell)) == table.q[cell];
}

std::vector<Action> greedy_actions(const Workbench& bench) {
  constexpr std::uint32_t none = UINT32_MAX;
  struct Way {
    std::uint32_t row;
    Action action;
    std::uint32_t next_into_same;
  };
  const Table& table = bench.table;
  const auto end_row = static_cast<std::uint32_t>(table.rows());
  std::vector<Action> actions(end_row, -1);
  std::vector<Way> ways;
  std::vector<std::uint32_t> first_into(end_row + 1, none);
  for (std::uint32_t row = 0; row < end_row; ++row) {
    if (!table.was_acted_in(row)) continue;
    actions[row] = first_best(table, row);
    for (Action a = table.actions() - 1; a >= 0; --a) {
      if (!is_best_and_holds(bench, row, a)) continue;
      auto& first =
          first_into[std::min<std::uint32_t>(table.first[table.cell(row, a)].next, end_row)];
      ways.push_back({row, a, std::exchange(first, static_cast<std::uint32_t>(ways.size()))});
    }
  }

  // Working back from the ends gives each row the shortest of its ways.
  std::vector<bool> is_reached(end_row);
  std::vector<std::uint32_t> queue{end_row};
  for (std::size_t head = 0; head < queue.size(); ++head) {
    for (auto i = first_into[queue[head]]; i != none; i = ways[i].next_into_same) {
      if (is_reached[ways[i].row]) continue;
      is_reached[ways[i].row] = true;
      actions[ways[i].row] = ways[i].action;
      queue.push_back(ways[i].row);
    }
  }
  return actions;
}

void EarningTest::grow(std::size_t rows) {
  marks_.resize(rows);
  path_.reserve(marks_.capacity());
}

void EarningTest::reset() {
  std::ranges::fill(marks_, Mark::unknown);
}

bool EarningTest::reaches_an_end(const Workbench& bench, std::uint32_t start) {
  if (marks_[start] != Mark::unknown) return marks_[start] == Mark::earning;
  marks_[start] = Mark::searched;
  path_.assign(1, {start, 0});
  while (!path_.empty()) {
    const std::uint32_t row = path_.back().row;
    const Action action = path_.back().next_to_try++;
    if (action == bench.table.actions()) {
      path_.pop_back();
    } else if (is_best_and_holds(bench, row, action)) {
      const std::uint32_t next = bench.table.first[bench.table.cell(row, action)].next;
      if (next == FirstOutcome::terminated || marks_[next] == Mark::earning) break;
      if (marks_[next] != Mark::unknown) continue;
      marks_[next] = Mark::searched;
      path_.push_back({next, 0});
    }
  }
  for (const Frame& frame : path_) marks_[frame.row] = Mark::earning;
  return !path_.empty();
}

/// A task with no end earns its discounted value by going round.
bool EarningTest::circles(const Workbench& bench, std::uint32_t start) {
  for (std::uint32_t row = start;
       row != FirstOutcome::terminated && marks_[row] < Mark::circling;) {
    marks_[row] = Mark::circling;
    const std::size_t cell = bench.table.cell(row, first_best(bench.table, row));
    if (!holds(bench, cell)) return false;
    row = bench.table.first[cell].next;
  }
  return true;
}

}  // namespace qlearn::tabular
