// Single updates, against values worked out by hand.
#include <array>

#include "core/fields.hpp"
#include "support/helpers.hpp"
#include "tabular/row_index.hpp"
#include "tabular/step_size.hpp"
#include "tabular/tabular.hpp"

namespace qlearn::tabular {
namespace {

/// A learner for ten states and three actions, fed by hand.
class Fed {
 public:
  explicit Fed(const Settings& settings, Spaces spaces = Spaces::finite(10, 3))
      : spaces_(std::move(spaces)) {
    spaces_.masked = true;
    const Settings base{.algo = Algo::q, .gamma = 0.5, .explore = Explore::epsilon, .alpha = 1};
    learner_ = make_learner(spaces_, {}, choose_settings(overlay(base, settings), spaces_, {}), 2);
  }

  Fed& step(State from, Action action, float reward, State next, End end = End::none,
            Mask allowed = {}, int lane = 0) {
    Observations before(spaces_, 2);
    Outcomes outcomes(spaces_, 2);
    before.set(lane, from);
    outcomes.next.set(lane, next, allowed);
    outcomes.rewards[lane] = reward;
    outcomes.ends[lane] = end;
    learner_->observe({before, std::array{action, action}, outcomes}, {lane, lane + 1});
    return *this;
  }

  /// Sets a state's values by steps that terminate.
  Fed& teach(State state, std::array<float, 3> values) {
    for (Action a = 0; a < 3; ++a) step(state, a, values[a], 9, End::terminated);
    return *this;
  }

  float q(State state, Action action) {
    std::array<float, 3> row{};
    learner_->q_values(state, row);
    return row[action];
  }

  Learner& learner() { return *learner_; }

 private:
  Spaces spaces_;
  std::unique_ptr<Learner> learner_;
};

TEST(QLearning, BootstrapsFromTheBestNextValue) {
  EXPECT_FLOAT_EQ(Fed({.gamma = 0.9}).teach(1, {50, 20, 0}).step(0, 0, 0, 1).q(0, 0), 45);
}

TEST(QLearning, MasksHoldInTheTarget) {
  EXPECT_EQ(Fed({}).teach(1, {-5, -2, 9}).step(0, 0, 0, 1, End::none, ActionSet(3, {0, 1})).q(0, 0),
            -1);
}

TEST(EveryTable, BootstrapsWhenTruncatedButNotWhenTerminated) {
  for (std::size_t index = 0; index < choices(Algo{}).size(); ++index) {
    const auto algo = static_cast<Algo>(index);
    if (!is_table(algo)) continue;
    SCOPED_TRACE(name_of(algo));
    const auto after = [&](End end) {
      Fed fed({.algo = algo, .gamma = 0.9, .initial_q = 10});
      for (int i = 0; i < 20; ++i) fed.step(0, 0, 1, 1, end);
      return fed.q(0, 0);
    };
    EXPECT_FLOAT_EQ(after(End::truncated), 10);
    EXPECT_FLOAT_EQ(after(End::terminated), 1);
  }
}

TEST(Sarsa, LearnsFromTheActionTakenNextInItsOwnLane) {
  Fed fed({.algo = Algo::sarsa});
  fed.teach(1, {8, 2, 0}).step(0, 0, 1, 1).step(1, 0, 8, 9, End::terminated, {}, 1);
  EXPECT_EQ(fed.q(0, 0), 0);
  EXPECT_EQ(fed.step(1, 1, 2, 9, End::terminated).q(0, 0), 1 + 0.5 * 2);
}

TEST(ExpectedSarsa, AveragesOverTheExplorer) {
  Fed fed({.algo = Algo::expected_sarsa, .epsilon = 0.3});
  EXPECT_FLOAT_EQ(fed.teach(1, {9, 3, 0}).step(0, 0, 0, 1).q(0, 0), 0.5 * (0.7 * 9 + 0.3 * 4));
}

TEST(QLambda, CreditsEarlierStepsUntilAnExploringAction) {
  Fed greedy({.algo = Algo::q_lambda, .trace_decay = 0.5});
  greedy.step(0, 0, 0, 1).step(1, 0, 0, 2).step(2, 0, 16, 9, End::terminated);
  EXPECT_EQ(greedy.q(1, 0), 4);
  EXPECT_EQ(greedy.q(0, 0), 1);

  Fed exploring({.algo = Algo::q_lambda, .trace_decay = 0.5});
  exploring.teach(1, {-1, 0, 0})
      .step(0, 0, 0, 1)
      .step(1, 0, 0, 2)
      .step(2, 0, 16, 9, End::terminated);
  EXPECT_EQ(exploring.q(1, 0), 4);
  EXPECT_EQ(exploring.q(0, 0), 0);
}

TEST(Planning, CarriesARewardBackThroughTheCountedOutcomes) {
  for (const Algo algo : {Algo::dyna_q, Algo::prioritized_sweeping}) {
    Fed fed({.algo = algo, .planning_steps = 0});
    fed.step(0, 0, 0, 1).step(0, 0, 0, 1).step(0, 0, 0, 1).step(0, 0, 4, 9, End::terminated);
    fed.step(1, 0, 0, 2).step(2, 0, 16, 9, End::terminated).learner().learn(100);
    EXPECT_EQ(fed.q(0, 0), 0.25 * 4 + 0.75 * 0.5 * 0.5 * 16);
  }
}

TEST(KeyedTable, GivesAnyKeyItsOwnRow) {
  Fed fed({}, Spaces::keyed(3));
  fed.teach(UINT64_MAX, {0, 8, 0}).step(1ULL << 40U, 2, 1, UINT64_MAX);
  const auto policy = fed.learner().policy();
  EXPECT_EQ(fed.q(1ULL << 40U, 2), 5);
  EXPECT_EQ(policy->act(UINT64_MAX), 1);
  EXPECT_FALSE(policy->knows(12345));
}

TEST(Bins, CutBoundedNumbersEvenlyAndUnboundedOnesAroundZero) {
  Spaces spaces = Spaces::vector(2, 2);
  spaces.low = {0, -INFINITY};
  spaces.high = {10, INFINITY};
  const RowIndex index(spaces, {5, 4});
  EXPECT_EQ(index.find(std::array{-1.F, -50.F}), 0);
  EXPECT_EQ(index.find(std::array{4.5F, 0.5F}), 2 * 4 + 2);
  EXPECT_EQ(index.find(std::array{10.F, 1.5F}), 4 * 4 + 3);
}

TEST(StepSize, FollowsItsPowerOfTheVisits) {
  const StepSize alpha(Alpha::visits(0.6));
  EXPECT_FLOAT_EQ(alpha(32, true), 0.125);
  EXPECT_NEAR(alpha(1'000'003, true) / std::pow(1'000'003, -0.6), 1, 0.005);
}

TEST(StepSize, ByDefaultDecaysOnlyWhereOutcomesVary) {
  StepSize alpha{Alpha()};
  alpha.set_horizon(5);
  EXPECT_EQ(alpha(31, false), 1);
  EXPECT_EQ(alpha(31, true), 0.25);
}

TEST(StepSize, StepsBelowTheLastDigitStillAddUp) {
  float q = 1;
  for (std::uint32_t visit = 1; visit <= 100'000; ++visit)
    q = move_without_bias(q, 1.01F, 1e-6F, visit);
  EXPECT_NEAR(q, 1.01 - 0.01 * std::exp(-0.1), 1e-5);
}

}  // namespace
}  // namespace qlearn::tabular
