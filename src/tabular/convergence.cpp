#include "tabular/convergence.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "core/ends.hpp"
#include "tabular/earned_ways.hpp"

namespace qlearn::tabular {
namespace {

class BellmanWatch final : public Watch {
 public:
  BellmanWatch(int lanes, bool optimistic)
      : optimistic_(optimistic), is_starting_(lanes, End::restarted) {}

  void grow(const Table& table) override {
    is_start_.resize(table.rows());
    earning_.grow(table.rows());
  }

  void see(const Workbench& bench, const Round& round, float /*td_error*/) override {
    for_each_ended(is_starting_.data(), round.lanes, [&](int lane) {
      state_.starts += 1 - std::exchange(is_start_[round.from.rows[lane]], 1);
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
    archive.resizable("is_start", is_start_);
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

  /// No way earns more than an optimistic value, so a way that earns it is the best.
  bool greedy_ways_hold(const Workbench& bench) {
    earning_.reset();
    for (std::uint32_t row = 0; row < is_start_.size(); ++row) {
      if (is_start_[row] != 0 && !earning_.passes(bench, row)) return false;
    }
    return true;
  }

  bool optimistic_;
  struct {
    std::int64_t next_review, starts, episodes, doubted_at_episode, doubted_at_step, verdict;
  } state_{};
  std::vector<End> is_starting_;
  std::vector<std::uint8_t> is_start_;
  EarningTest earning_;
};

class DriftWatch final : public Watch {
 public:
  explicit DriftWatch(double tolerance) : tolerance_(tolerance) {}

  void grow(const Table& table) override {
    earlier_q_.insert(earlier_q_.end(), table.q.begin() + earlier_q_.size(), table.q.end());
    earlier_visits_.resize(table.q.size());
  }

  void see(const Workbench& bench, const Round& round, float td_error) override {
    const Table& table = bench.table;
    if (round.step < next_review_) return;
    next_review_ *= 2;
    verdict_ = is_steady(bench, td_error) ? Verdict::settled : Verdict::learning;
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
  /// Whether the states' values have hardly moved, and the earlier policy still looks as good as
  /// the present one. Each state counts as often as it was visited since the last review.
  bool is_steady(const Workbench& bench, double td_error) const {
    const Table& table = bench.table;
    double visits = 0;
    double squared_values = 0;
    double squared_changes = 0;
    double regrets = 0;
    for (State row = 0; row < table.rows(); ++row) {
      const std::size_t first = table.cell(row, 0);
      double weight = 0;
      for (Action a = 0; a < table.actions(); ++a)
        weight += table.visits[first + a] - earlier_visits_[first + a];
      if (weight == 0) continue;
      const rules::Row earlier(&earlier_q_[first], table.actions());
      const Action earlier_choice = rules::best_action(earlier, table.allowed(row));
      const double value = rules::best_value(table.row(row), table.allowed(row));
      visits += weight;
      squared_values += weight * value * value;
      squared_changes += weight * std::pow(value - earlier[earlier_choice], 2);
      regrets += weight * (value - table.row(row)[earlier_choice]);
    }
    // Values near zero can only be known to a share of their noise. With neither, nothing is
    // learned.
    const double size = std::max(std::sqrt(squared_values / visits), td_error);
    const double horizon = bench.step_size.horizon();
    // A small change may be luck, so the steps must also be enough to average out the TD errors.
    const double noise = td_error * horizon / std::sqrt(2 * visits);
    return std::max(std::sqrt(squared_changes / visits), 7 * noise) < tolerance_ * size &&
           regrets / visits * horizon < regret_tolerance * size;
  }

  static constexpr double regret_tolerance = 0.01;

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
