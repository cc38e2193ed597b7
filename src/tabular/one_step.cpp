// The methods that move one value a step. They differ only in how they value the next state.
#include <array>
#include <vector>

#include "tabular/method.hpp"

namespace qlearn::tabular {

void Workbench::note_rare_visit(const Round& round, int lane, std::size_t cell) {
  if (table.visits[cell] == 0) {
    table.visits[cell] = 1U << 31U;
    return;
  }
  table.first[cell] = {round.next_or_terminated(lane), 0, round.rewards[lane]};
  table.note_allowed(round.from.rows[lane], round.from.mask(lane));
  table.note_allowed(round.next.rows[lane], round.next.mask(lane));
}

namespace {

/// The next state is worth its best action.
class QLearning final : public Method {
 public:
  explicit QLearning(int lanes) : targets_(lanes) {}

  void update(Workbench& bench, const Round& round) override {
    const auto [begin, end] = round.lanes;
    float* const targets = targets_.data();
    const auto rows = round.next.for_kernels(bench.table, round.lanes);
    if (rows.count > 0) bench.kernels.best_values(rows, targets + begin);
    for (int lane = begin + rows.count; lane < end; ++lane) {
      targets[lane] =
          rules::best_value(bench.table.row(round.next.rows[lane]), round.next.mask(lane));
    }
    bench.table.prefetch_visits({round.next.rows + begin, round.next.rows + end});
    if (bench.trace.has_room()) return update_with_trace(bench, round);
    const float gamma = bench.gamma;
    for (int lane = begin; lane < end; ++lane) {
      targets[lane] = rules::td_target(round.rewards[lane],
                                       rules::discount(gamma, round.ends[lane]), targets[lane]);
    }

    if (bench.step_size.is_constant()) {
      bench.for_each_step<false>(
          round, [targets, q = bench.table.q.data(), alpha = bench.step_size.constant()](
                     std::ptrdiff_t lane, std::size_t cell) {
            q[cell] = rules::move_towards(q[cell], targets[lane], alpha);
          });
    } else {
      bench.for_each_step(round, [&](int lane, std::size_t cell) {
        bench.move(cell, targets[lane], bench.alpha(cell));
      });
    }
  }

 private:
  /// Kept apart, or it would take registers from the loops above.
  [[gnu::cold, gnu::noinline]] void update_with_trace(Workbench& bench, const Round& round) {
    bench.for_each_step(round, [&](int lane, std::size_t cell) {
      bench.learn(cell, bench.backup(round, lane, targets_[lane]), bench.alpha(cell));
    });
  }

  std::vector<float> targets_;
};

/// The next state is worth the mean of what the explorer would do there.
class ExpectedSarsa final : public Method {
 public:
  void update(Workbench& bench, const Round& round) override {
    bench.for_each_step(round, [&](int lane, std::size_t cell) {
      const rules::Row next = bench.table.row(round.next.rows[lane]);
      const float value = bench.explorer.expected_value(next, round.next.mask(lane), round.step);
      bench.learn(cell, bench.backup(round, lane, value), bench.alpha(cell));
    });
  }
};

/// The next state is worth the action that is really taken there, so a step waits for the next one.
class Sarsa final : public Method {
 public:
  explicit Sarsa(int lanes) : waiting_(lanes) {}

  void update(Workbench& bench, const Round& round) override {
    const auto learn = [&](std::size_t cell, Backup backup) {
      bench.learn(cell, backup, bench.step_size(bench.table.visits[cell], true));
    };
    bench.for_each_step(round, [&](int lane, std::size_t cell) {
      if (const Step last = waiting_[lane]; last.is_waiting != 0) {
        learn(last.cell, {last.reward, bench.gamma, bench.table.q[cell]});
      }
      const bool goes_on = round.ends[lane] == End::none;
      waiting_[lane] = {cell, round.rewards[lane], goes_on ? 1U : 0U};
      if (goes_on) return;
      // No action follows a cut episode, so one is drawn as if it did.
      const rules::Row next = bench.table.row(round.next.rows[lane]);
      const Action action = bench.explorer.choose(next, round.next.mask(lane), round.step,
                                                  rules::Draw::from(bench.random.bits()));
      learn(cell, bench.backup(round, lane, next[action]));
    });
  }

  void abandon(int lane) override { waiting_[lane] = {}; }
  void keep(Archive& archive) override { archive("waiting", waiting_); }

 private:
  struct Step {
    std::uint64_t cell;
    float reward;
    std::uint32_t is_waiting;
  };

  std::vector<Step> waiting_;
};

/// A coin picks which of two estimates learns. The table holds their mean, to act by.
class DoubleQ final : public Method {
 public:
  void grow(const Table& table) override {
    for (auto& estimate : estimates_) {
      estimate.insert(estimate.end(), table.q.begin() + estimate.size(), table.q.end());
    }
  }

  void update(Workbench& bench, const Round& round) override {
    Table& table = bench.table;
    bench.for_each_step(round, [&](int lane, std::size_t cell) {
      const std::uint64_t coin = bench.random.below(2);
      auto& learner = estimates_[coin];
      const auto& valuer = estimates_[1 - coin];
      const std::size_t next = table.cell(round.next.rows[lane], 0);
      const float value =
          rules::double_q_value({&learner[next], table.actions()}, {&valuer[next], table.actions()},
                                round.next.mask(lane));
      const float alpha = bench.step_size(table.visits[cell] / 2 + table.visits[cell] % 2,
                                          table.first[cell].varied != 0);
      const float before = learner[cell];
      const Backup backup = bench.backup(round, lane, value);
      learner[cell] = move_without_bias(before, backup.target(), alpha, table.visits[cell]);
      if (bench.trace.has_room()) [[unlikely]]
        bench.trace.add({cell, before, backup, alpha, learner[cell], coin + 1});
      table.q[cell] = (learner[cell] + valuer[cell]) / 2;
    });
  }

  void keep(Archive& archive) override {
    archive.resizable("a", estimates_[0]);
    archive.resizable("b", estimates_[1]);
  }

 private:
  std::array<std::vector<float>, 2> estimates_;
};

}  // namespace

std::unique_ptr<Method> make_q_learning(int lanes) {
  return std::make_unique<QLearning>(lanes);
}

std::unique_ptr<Method> make_expected_sarsa() {
  return std::make_unique<ExpectedSarsa>();
}

std::unique_ptr<Method> make_sarsa(int lanes) {
  return std::make_unique<Sarsa>(lanes);
}

std::unique_ptr<Method> make_double_q() {
  return std::make_unique<DoubleQ>();
}

}  // namespace qlearn::tabular
