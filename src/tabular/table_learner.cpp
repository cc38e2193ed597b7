#include <algorithm>
#include <cmath>

#include "core/flush_denormals.hpp"
#include "core/streams.hpp"
#include "tabular/convergence.hpp"
#include "tabular/earned_ways.hpp"
#include "tabular/lookahead.hpp"
#include "tabular/method.hpp"
#include "tabular/row_index.hpp"
#include "tabular/table_policy.hpp"
#include "tabular/tabular.hpp"

namespace qlearn::tabular {
namespace {

std::unique_ptr<Method> make_method(const Settings& settings, int lanes) {
  switch (*settings.algo) {
    case Algo::double_q:
      return make_double_q();
    case Algo::sarsa:
      return make_sarsa(lanes);
    case Algo::expected_sarsa:
      return make_expected_sarsa();
    case Algo::q_lambda:
      return make_q_lambda(lanes, *settings.gamma, *settings.trace_decay);
    case Algo::dyna_q:
      return make_dyna_q(lanes, *settings.planning_steps);
    case Algo::prioritized_sweeping:
      return make_prioritized_sweeping(*settings.planning_steps);
    default:
      return make_q_learning(lanes);
  }
}

std::unique_ptr<Watch> make_watch(const Settings& settings, const Traits& traits, int lanes) {
  const bool optimistic = stays_optimistic(settings, traits);
  // Only play that tries everything, or optimism, is sure to bring the equation to hold.
  const bool covers =
      optimistic ||
      (traits.deterministic && !settings.bins && settings.explore == Explore::random &&
       settings.algo != Algo::sarsa && settings.algo != Algo::expected_sarsa);
  if (covers && settings.alpha->kind == Alpha::Kind::constant) {
    return watch_bellman_equation(lanes, optimistic);
  }
  // The policy settles long before the values do, so where steps are costly those may stay rough.
  return watch_drift(traits.costly ? 0.025 : 0.007);
}

class TableLearner final : public Learner {
 public:
  TableLearner(const Spaces& spaces, const Traits& traits, const Settings& settings, int lanes)
      : spaces_(spaces),
        settings_(settings),
        explore_(*settings.explore),
        is_deterministic_(traits.deterministic && !settings.bins),
        index_(spaces, settings.bins.value_or(std::vector<int>())),
        bench_{Table(spaces, *settings.initial_q),
               StepSize(*settings.alpha),
               rules::Explorer::from(settings),
               static_cast<float>(*settings.gamma),
               Random(stream_seed(*settings.seed, Stream::planning)),
               Trace(settings.trace.value_or(0))},
        method_(make_method(settings, lanes)),
        watch_(make_watch(settings, traits, lanes)),
        random_(stream_seed(*settings.seed, Stream::explore)),
        from_rows_(lanes),
        next_rows_(lanes),
        upper_bounds_(spaces.actions) {
    grow();
    measure_horizon();
  }

  void act(const Observations& observations, Lanes lanes, std::span<Action> actions) override {
    const Located at = locate(observations, lanes, from_rows_);
    int lane = lanes.begin;
    if (const auto rows = at.for_kernels(bench_.table, lanes);
        rows.count > 0 && explore_ != Explore::ucb && explore_ != Explore::boltzmann) {
      bench_.kernels.epsilon_greedy(rows, bench_.explorer.epsilon_at(tally_.steps),
                                    static_cast<std::uint32_t>(random_.bits()), &actions[lane]);
      lane += rows.count;
    }
    for (; lane < lanes.end; ++lane) {
      const State row = at.rows[lane];
      actions[lane] = bench_.explorer.choose(
          explore_ == Explore::ucb ? upper_bounds(row) : bench_.table.row(row), at.mask(lane),
          tally_.steps, rules::Draw::from(random_.bits()));
    }
    lookahead_.prefetch(bench_.table, at.rows, actions.data(), lanes);
  }

  void observe(const Transitions& transitions, Lanes lanes) override {
    const auto& [from, actions, outcomes] = transitions;
    const Round round{
        lanes,          locate(from, lanes, from_rows_), locate(outcomes.next, lanes, next_rows_),
        actions.data(), outcomes.rewards.data(),         outcomes.ends.data(),
        tally_.steps};
    sample_td_error(round);
    if (!bench_.table.fits_cache()) lookahead_.see(round);
    method_->update(bench_, round);
    tally_.steps += lanes.end - lanes.begin;
    if (!bench_.step_size.is_constant()) {
      tally_.terminations +=
          std::count(round.ends + lanes.begin, round.ends + lanes.end, End::terminated);
      measure_horizon();
    }
    watch_->see(bench_, round, static_cast<float>(tally_.td_error));
    follow_verdict();
  }

  void abandon(int lane) override {
    method_->abandon(lane);
    watch_->abandon(lane);
  }

  void learn(std::int64_t updates) override { method_->plan(bench_, updates); }

  void q_values(Observation observation, std::span<float> q) override {
    const auto row = index_.find(observation);
    for (Action a = 0; a < spaces_.actions; ++a) q[a] = row ? bench_.table.row(*row)[a] : 0;
  }

  std::shared_ptr<const StoredPolicy> policy() const override {
    const FlushDenormals as_when_learning;
    return std::make_shared<TablePolicy>(spaces_, index_, bench_.table, greedy_actions(bench_));
  }

  void start_from(const StoredPolicy& policy) override {
    const auto& saved = dynamic_cast<const TablePolicy&>(policy);
    if (!std::ranges::equal(saved.index().bins(), index_.bins())) {
      refuse("the saved table has bins {}, so this run needs the same",
             fmt::join(saved.index().bins(), ","));
    }
    for (State from = 0; from < saved.index().rows(); ++from) {
      if (saved.contents().actions[from] == TablePolicy::no_action) continue;
      const State row = index_.add(saved.key_of(from));
      bench_.table.resize(index_.rows());
      for (Action a = 0; a < spaces_.actions; ++a) {
        const float value = saved.row(from)[a];
        if (value != rules::no_value) bench_.table.q[bench_.table.cell(row, a)] = value;
      }
    }
    method_ = make_method(
        settings_, static_cast<int>(from_rows_.size()));  // It may hold copies of the values.
    grow();
  }

  LearnerStats stats() const override {
    return {bench_.updates, bench_.explorer.epsilon_at(tally_.steps), tally_.td_error,
            tally_.varied};
  }

  std::vector<std::string> trace() const override {
    return bench_.trace.lines(bench_.gamma, [&](std::size_t cell) {
      const State row = cell / bench_.table.stride();
      return fmt::format("{}, {}",
                         spaces_.state_label(index_.is_hashed() ? index_.keys()[row] : row),
                         spaces_.action_label(static_cast<Action>(cell % bench_.table.stride())));
    });
  }

  bool converged() const override {
    const Verdict verdict = watch_->verdict();
    return verdict == Verdict::settled ||
           (verdict == Verdict::proven && tally_.steps >= tally_.fill_in_until);
  }

  void keep(Archive& archive) override {
    archive.part("index", index_);
    archive.part("table", bench_.table);
    archive.part("step_size", bench_.step_size);
    archive.part("trace", bench_.trace);
    archive.part("method", *method_);
    archive.part("watch", *watch_);
    archive("epsilon", bench_.explorer.epsilon);
    archive("method_random", bench_.random);
    archive("updates", bench_.updates);
    archive("random", random_);
    archive("tally", tally_);
    if (archive.restoring()) grow();
  }

 private:
  void grow() {
    bench_.table.resize(index_.rows());
    method_->grow(bench_.table);
    watch_->grow(bench_.table);
  }

  Located locate(const Observations& observations, Lanes lanes, std::span<State> scratch) {
    const State* rows = index_.rows_of(observations, lanes, scratch);
    if (index_.rows() > bench_.table.rows()) grow();
    return {observations, rows};
  }

  /// Each action's value, plus an allowance for how little it has been tried.
  rules::Row upper_bounds(State row) {
    const auto visits = bench_.table.visits_of(row);
    const rules::Row q = bench_.table.row(row);
    float total = 0;
    float range = std::max(static_cast<float>(tally_.td_error), 1e-30F);
    for (Action a = 0; a < q.actions; ++a) {
      total += static_cast<float>(visits[a]);
      range = std::max(range, std::abs(q[a]));
    }
    for (Action a = 0; a < q.actions; ++a) {
      upper_bounds_[a] = q[a] + range * rules::ucb_bonus(total, static_cast<float>(visits[a]));
    }
    return {upper_bounds_};
  }

  /// One step in a few hundred is enough for a running mean, once it has begun.
  void sample_td_error(const Round& round) {
    constexpr double memory = 1024;
    constexpr std::int64_t widest_gap = 256;
    if (round.step < tally_.next_sample) return;
    tally_.next_sample = round.step + std::min(round.step / 8192, widest_gap);
    const int lane = round.lanes.begin;
    const Table& table = bench_.table;
    const float next = rules::best_value(table.row(round.next.rows[lane]), round.next.mask(lane));
    const std::size_t cell = table.cell(round.from.rows[lane], round.actions[lane]);
    const float error = bench_.target(round, lane, next) - table.q[cell];
    tally_.td_samples = std::min(tally_.td_samples + 1, memory);
    tally_.td_error += (std::abs(error) + 1e-30 - tally_.td_error) / tally_.td_samples;
    if (is_deterministic_ || table.visits[cell] == 0) return;
    tally_.varied += (round.differs(lane, table.first[cell]) - tally_.varied) / tally_.td_samples;
  }

  void measure_horizon() {
    const double ending =
        static_cast<double>(tally_.terminations) / static_cast<double>(tally_.steps + 1);
    bench_.step_size.set_horizon(1 / std::max(1 - bench_.gamma * (1 - ending), 1e-3));
  }

  /// Once the best way through a small world is proven, random play makes its other values exact
  /// too.
  void follow_verdict() {
    constexpr std::size_t small_world = 1024;
    constexpr std::int64_t most_steps_per_cell = 4000;
    if (explore_ == Explore::automatic && tally_.fill_in_until == 0 && !index_.is_hashed() &&
        index_.rows() <= small_world && watch_->verdict() == Verdict::proven) {
      bench_.explorer.epsilon = 1;
      tally_.fill_in_until = tally_.steps + most_steps_per_cell * std::ssize(bench_.table.q);
    }
  }

  Spaces spaces_;
  Settings settings_;
  Explore explore_;
  bool is_deterministic_;
  RowIndex index_;
  Workbench bench_;
  std::unique_ptr<Method> method_;
  std::unique_ptr<Watch> watch_;
  Random random_;
  struct {
    std::int64_t steps, terminations, fill_in_until, next_sample;
    double td_error, varied, td_samples;
  } tally_{};

  std::vector<State> from_rows_, next_rows_;
  std::vector<float> upper_bounds_;
  Lookahead lookahead_{spaces_.actions};
};

}  // namespace

std::unique_ptr<Learner> make_learner(const Spaces& spaces, const Traits& traits,
                                      const Settings& chosen, int lanes) {
  return std::make_unique<TableLearner>(spaces, traits, chosen, lanes);
}

}  // namespace qlearn::tabular
