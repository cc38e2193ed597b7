#include "tabular/convergence.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "core/ends.hpp"

namespace qlearn::tabular {
namespace {

class BellmanWatch final : public Watch {
 public:
  BellmanWatch(int lanes, bool optimistic)
      : optimistic_(optimistic), is_starting_(lanes, End::restarted) {}

  void see(const Workbench& bench, const Round& round, float /*td_error*/) override {
    marks_.resize(bench.table.rows());
    for_each_ended(is_starting_.data(), round.lanes, [&](int lane) {
      state_.starts += std::exchange(marks_[round.from.rows[lane]].is_start, true) ? 0 : 1;
      ++state_.episodes;
    });
    const auto [begin, end] = round.lanes;
    std::copy(round.ends + begin, round.ends + end, is_starting_.begin() + begin);
    if (round.step >= state_.next_review) review(bench, round.step);
  }

  void abandon(int lane) override { is_starting_[lane] = End::restarted; }
  Verdict verdict() const override { return static_cast<Verdict>(state_.verdict); }

  void keep(Archive& archive) override {
    archive("state", state_);
    archive("is_starting", is_starting_);
    archive.resizable("marks", marks_);
  }

 private:
  void review(const Workbench& bench, std::int64_t step) {
    state_.next_review = step + std::max<std::int64_t>(step / 32, bench.table.rows());
    Verdict found = Verdict::learning;
    if (all_hold(bench)) {
      found = Verdict::settled;
    } else if (optimistic_ && greedy_ways_hold(bench)) {
      found = Verdict::proven;
    }
    // A start that has not come up yet could overturn the verdict, so it must stand until every
    // start has had many chances. An episode that goes on for ever brings no more of them.
    if (found == Verdict::learning) {
      state_.doubted_at_episode = state_.episodes;
      state_.doubted_at_step = step;
    }
    const bool has_stood = state_.episodes - state_.doubted_at_episode >= 8 * (state_.starts + 1) ||
                           step >= 100 * (state_.doubted_at_step + state_.starts * 100);
    state_.verdict = static_cast<std::int64_t>(has_stood ? found : Verdict::learning);
  }

  /// Whether the cell has been tried, and trying it again would change nothing.
  static bool holds(const Workbench& bench, std::size_t cell) {
    const Table& table = bench.table;
    if (table.visits[cell] == 0) return false;
    const FirstOutcome outcome = table.first[cell];
    const float target =
        rules::td_target(outcome.reward, bench.gamma, table.value_after(outcome.next));
    return rules::move_towards(table.q[cell], target, bench.alpha(cell)) == table.q[cell];
  }

  static bool all_hold(const Workbench& bench) {
    const Table& table = bench.table;
    for (State row = 0; row < table.rows(); ++row) {
      if (!table.was_acted_in(row)) continue;
      for (Action a = 0; a < table.actions(); ++a) {
        if (!table.allowed(row).allows(a)) continue;
        if (!holds(bench, table.cell(row, a))) return false;
        const std::uint32_t next = table.first[table.cell(row, a)].next;
        if (next != FirstOutcome::terminated && !table.was_acted_in(next)) return false;
      }
    }
    return true;
  }

  /// If the equation holds along the greedy way, that way earns the start's value. No way earns
  /// more, because the values are optimistic.
  bool greedy_ways_hold(const Workbench& bench) {
    const Table& table = bench.table;
    for (Mark& mark : marks_) mark.is_walked = false;
    for (std::uint32_t start = 0; start < marks_.size(); ++start) {
      if (!marks_[start].is_start) continue;
      for (auto row = start; row != FirstOutcome::terminated && !marks_[row].is_walked;) {
        marks_[row].is_walked = true;
        const std::size_t cell =
            table.cell(row, rules::best_action(table.row(row), table.allowed(row)));
        if (!holds(bench, cell)) return false;
        row = table.first[cell].next;
      }
    }
    return true;
  }

  struct Mark {
    bool is_start, is_walked;
  };

  bool optimistic_;
  struct {
    std::int64_t next_review, starts, episodes, doubted_at_episode, doubted_at_step, verdict;
  } state_{};
  std::vector<End> is_starting_;
  std::vector<Mark> marks_;
};

class DriftWatch final : public Watch {
 public:
  explicit DriftWatch(double tolerance) : tolerance_(tolerance) {}

  void see(const Workbench& bench, const Round& round, float td_error) override {
    const Table& table = bench.table;
    earlier_q_.insert(earlier_q_.end(), table.q.begin() + earlier_q_.size(), table.q.end());
    earlier_visits_.resize(table.q.size());
    if (round.step < next_review_) return;
    next_review_ *= 2;
    verdict_ = is_steady(table, td_error) ? Verdict::settled : Verdict::learning;
    std::ranges::copy(table.q, earlier_q_.begin());
    std::ranges::copy(table.visits, earlier_visits_.begin());
  }

  Verdict verdict() const override { return verdict_; }

  void keep(Archive& archive) override {
    archive("next_review", next_review_);
    archive("verdict", verdict_);
    archive.resizable("earlier_q", earlier_q_);
    archive.resizable("earlier_visits", earlier_visits_);
  }

 private:
  /// Each value counts as often as it was visited since the last review.
  bool is_steady(const Table& table, double td_error) const {
    double visits = 0;
    double squared_changes = 0;
    double squared_values = 0;
    for (std::size_t cell = 0; cell < table.q.size(); ++cell) {
      const double weight = table.visits[cell] - earlier_visits_[cell];
      const double value = table.q[cell];
      visits += weight;
      squared_changes += weight * (value - earlier_q_[cell]) * (value - earlier_q_[cell]);
      squared_values += weight * value * value;
    }
    // Values near zero can only be known to a share of their noise. With neither, nothing is
    // learned.
    const double size = std::max(std::sqrt(squared_values / visits), td_error);
    return std::sqrt(squared_changes / visits) < tolerance_ * size;
  }

  double tolerance_;
  std::int64_t next_review_ = 8192;
  Verdict verdict_ = Verdict::learning;
  std::vector<float> earlier_q_;
  std::vector<std::uint32_t> earlier_visits_;
};

}  // namespace

std::unique_ptr<Watch> watch_bellman_equation(int lanes, bool optimistic) {
  return std::make_unique<BellmanWatch>(lanes, optimistic);
}

std::unique_ptr<Watch> watch_drift(double tolerance) {
  return std::make_unique<DriftWatch>(tolerance);
}

}  // namespace qlearn::tabular
