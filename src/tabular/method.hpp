#pragma once

#include <cstdint>
#include <memory>

#include "qlearn/random.hpp"
#include "rules/explorer.hpp"
#include "tabular/round.hpp"
#include "tabular/step_size.hpp"
#include "tabular/table.hpp"
#include "tabular/trace.hpp"

namespace qlearn::tabular {

/// What every method works on.
struct Workbench {
  Table table;
  StepSize step_size;
  rules::Explorer explorer;
  float gamma;
  Random random;
  Trace trace;
  RowKernels kernels = RowKernels::select(table.actions());
  std::int64_t updates = 0;

  Backup backup(const Round& round, int lane, float next_value) const {
    return {round.rewards[lane], rules::discount(gamma, round.ends[lane]), next_value};
  }
  float target(const Round& round, int lane, float next_value) const {
    return backup(round, lane, next_value).target();
  }

  void move(std::size_t cell, float towards, float alpha) {
    float& q = table.q[cell];
    q = step_size.is_constant() ? rules::move_towards(q, towards, alpha)
                                : move_without_bias(q, towards, alpha, table.visits[cell]);
  }

  /// A `move` that shows in the trace.
  void learn(std::size_t cell, Backup from, float alpha) {
    const float before = table.q[cell];
    move(cell, from.target(), alpha);
    if (trace.has_room()) [[unlikely]]
      trace.add({cell, before, from, alpha, table.q[cell]});
  }

  /// Counts each step of a round, and calls `update(lane, cell)` for it.
  template <bool watch_outcomes = true, class Update>
  void for_each_step(const Round& round, Update update) {
    const State* const rows = round.from.rows;
    const Action* const actions = round.actions;
    std::uint32_t* const visits = table.visits.data();
    const std::size_t stride = table.stride();
    const auto step = [&](std::ptrdiff_t lane, std::size_t cell) {
      // One test catches both the first visit and a count that has wrapped around.
      if (++visits[cell] <= 1) [[unlikely]]
        note_rare_visit(round, lane, cell);
      if constexpr (watch_outcomes) {
        FirstOutcome& first = table.first[cell];
        if (round.differs(lane, first) > first.varied) [[unlikely]]
          first.varied = 1;
      }
      update(lane, cell);
    };
    // A load may wait until the places of all earlier stores are known, so these are found ahead.
    constexpr int ahead = 4;
    std::ptrdiff_t lane = round.lanes.begin;
    for (const std::ptrdiff_t end = round.lanes.end; !watch_outcomes && lane + ahead <= end;
         lane += ahead) {
      std::size_t cells[ahead];
      for (int i = 0; i < ahead; ++i) cells[i] = rows[lane + i] * stride + actions[lane + i];
#pragma GCC unroll 4
      for (int i = 0; i < ahead; ++i) step(lane + i, cells[i]);
    }
    for (; lane < round.lanes.end; ++lane) step(lane, rows[lane] * stride + actions[lane]);
    updates += round.lanes.end - round.lanes.begin;
  }

  /// Alpha for a target that varies only if the outcome does.
  float alpha(std::size_t cell) const {
    if (step_size.is_constant()) return step_size.constant();
    return step_size(table.visits[cell], table.first[cell].varied != 0);
  }

  [[gnu::cold]] void note_rare_visit(const Round& round, int lane, std::size_t cell);
};

/// One way of turning steps into Q values.
class Method {
 public:
  virtual ~Method() = default;

  /// Makes room for the table's rows. Called before `update` whenever there are new ones.
  virtual void grow(const Table& /*table*/) {}
  virtual void update(Workbench& bench, const Round& round) = 0;
  /// Makes up to `updates` updates from a learned model, if the method has one.
  virtual void plan(Workbench& /*bench*/, std::int64_t /*updates*/) {}
  virtual void abandon(int /*lane*/) {}
  virtual void keep(Archive& /*archive*/) {}
};

std::unique_ptr<Method> make_q_learning(int lanes);
std::unique_ptr<Method> make_double_q();
std::unique_ptr<Method> make_sarsa(int lanes);
std::unique_ptr<Method> make_expected_sarsa();
std::unique_ptr<Method> make_q_lambda(int lanes, float gamma, float lambda);
std::unique_ptr<Method> make_dyna_q(int lanes, std::int64_t planning_steps);
std::unique_ptr<Method> make_prioritized_sweeping(std::int64_t planning_steps);

}  // namespace qlearn::tabular
