// The methods that learn a model from experience, and make further updates from it.
#include <algorithm>
#include <cmath>
#include <vector>

#include "tabular/learned_model.hpp"
#include "tabular/method.hpp"

namespace qlearn::tabular {
namespace {

/// Q-learning, and after each step some updates of cells picked at random.
class DynaQ final : public Method {
 public:
  DynaQ(int lanes, std::int64_t planning_steps)
      : q_learning_(make_q_learning(lanes)), planning_steps_(planning_steps) {}

  void grow(const Table& table) override { model_.grow(table); }

  void update(Workbench& bench, const Round& round) override {
    q_learning_->update(bench, round);
    for (int lane = round.lanes.begin; lane < round.lanes.end; ++lane) {
      model_.add(bench.table, round, lane,
                 bench.table.cell(round.from.rows[lane], round.actions[lane]));
      plan(bench, planning_steps_);
    }
  }

  void plan(Workbench& bench, std::int64_t updates) override {
    const auto tried = model_.tried();
    if (tried.empty()) return;
    for (std::int64_t i = 0; i < updates; ++i) {
      const std::size_t cell = tried[bench.random.below(tried.size())];
      bench.table.q[cell] = model_.target(bench.table, cell, bench.gamma);
    }
    bench.updates += updates;
  }

  void keep(Archive& archive) override { archive.part("model", model_); }

 private:
  std::unique_ptr<Method> q_learning_;
  std::int64_t planning_steps_;
  LearnedModel model_;
};

/// When a state's value changes, the cells that lead to it are due, largest change first.
class PrioritizedSweeping final : public Method {
 public:
  explicit PrioritizedSweeping(std::int64_t planning_steps) : planning_steps_(planning_steps) {}

  void grow(const Table& table) override {
    model_.grow(table);
    drift_.resize(table.rows());
  }

  void update(Workbench& bench, const Round& round) override {
    bench.for_each_step(round, [&](int lane, std::size_t cell) {
      model_.add(bench.table, round, lane, cell);
      back_up(bench, cell);
      plan(bench, planning_steps_);
    });
  }

  /// One planning step takes the most urgent state, and updates every cell that leads to it.
  void plan(Workbench& bench, std::int64_t updates) override {
    while (updates > 0 && !queue_.empty()) {
      std::ranges::pop_heap(queue_);
      const State row = queue_.back().row;
      queue_.pop_back();
      if (std::exchange(drift_[row], {}).queued == 0) continue;
      --updates;
      model_.for_each_leading_to(row, [&](std::size_t cell) {
        back_up(bench, cell);
        ++bench.updates;
      });
    }
  }

  void keep(Archive& archive) override {
    archive.part("model", model_);
    archive.resizable("queue", queue_);
    archive.resizable("drift", drift_);
  }

 private:
  struct Due {
    float priority;
    std::uint32_t row;
    auto operator<=>(const Due&) const = default;
  };
  /// How far a state's value has moved since the cells that lead to it were updated.
  struct Drift {
    float moved, queued;
  };

  void back_up(Workbench& bench, std::size_t cell) {
    Table& table = bench.table;
    const auto row = static_cast<std::uint32_t>(cell / table.stride());
    const float before = table.value_after(row);
    table.q[cell] = model_.target(table, cell, bench.gamma);
    Drift& drift = drift_[row];
    drift.moved += table.value_after(row) - before;
    // Queueing a state again only when it is twice as urgent keeps the queue short.
    if (std::abs(drift.moved) > 2 * drift.queued) {
      drift.queued = std::abs(drift.moved);
      queue_.push_back({drift.queued, row});
      std::ranges::push_heap(queue_);
    }
    if (queue_.size() > 4 * drift_.size()) drop_stale_entries();
  }

  void drop_stale_entries() {
    queue_.clear();
    for (std::uint32_t row = 0; row < drift_.size(); ++row) {
      if (drift_[row].queued > 0) queue_.push_back({drift_[row].queued, row});
    }
    std::ranges::make_heap(queue_);
  }

  std::int64_t planning_steps_;
  LearnedModel model_;
  std::vector<Due> queue_;
  std::vector<Drift> drift_;
};

}  // namespace

std::unique_ptr<Method> make_dyna_q(int lanes, std::int64_t planning_steps) {
  return std::make_unique<DynaQ>(lanes, planning_steps);
}

std::unique_ptr<Method> make_prioritized_sweeping(std::int64_t planning_steps) {
  return std::make_unique<PrioritizedSweeping>(planning_steps);
}

}  // namespace qlearn::tabular
