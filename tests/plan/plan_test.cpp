#include "plan/plan.hpp"

#include <cmath>

#include "plan/layout.hpp"
#include "plan/models.hpp"
#include "support/helpers.hpp"

namespace qlearn::plan {
namespace {

using testing::DoubleEq;
using testing::ElementsAre;
using testing::Pointwise;

/// How many moves the policy takes from state 0 to an end, or -1 if it circles.
int path_length(const Model& model, const std::vector<Action>& policy) {
  State state = 0;
  for (std::uint32_t moves = 1; moves <= model.states(); ++moves) {
    const Model::Outcome outcome = model.outcomes(state, policy[state]).front();
    if (outcome.terminated || outcome.reward > 0) return static_cast<int>(moves);
    state = outcome.next;
  }
  return -1;
}

TEST(Solve, GivesTheCorridorsValuesQAndPolicy) {
  const Solution solution = solved(model_of({{0, 1, 1}, {1, 0, 0}, {1, 1, 2, 100}}), 0.9);
  EXPECT_THAT(solution.values, Pointwise(DoubleEq(), {90, 100, 0}));
  EXPECT_THAT(solution.q, ElementsAre(-infinity, DoubleEq(90), DoubleEq(81), DoubleEq(100),
                                      -infinity, -infinity));
  EXPECT_THAT(solution.policy, ElementsAre(1, 1, 0));
  EXPECT_DOUBLE_EQ(solution.start_value, 90);
  EXPECT_LT(solution.error_bound, 1e-7);
}

TEST(Solve, GivesUpAfterTheWorkThatItWasAllowed) {
  const Model model = model_of({{0, 1, 1}, {1, 0, 0}, {1, 1, 2, 100}});
  const Spaces spaces = Spaces::finite(3, 2);
  EXPECT_THROW(solve(model, spaces, 0.9, 1e-9, {}, 1), Error);
  EXPECT_DOUBLE_EQ(solve(model, spaces, 0.9, 1e-9, {}, 1000).start_value, 90);
}

TEST(Solve, GammaZeroTakesTheBestReward) {
  EXPECT_EQ(solved(model_of({{0, 0, 1, 1}, {0, 1, 0, 2}, {1, 0, 0, 50}}), 0).start_value, 2);
}

TEST(Solve, RefusesAGammaOutOfRange) {
  EXPECT_THAT([] { solved(model_of({{0, 0, 1}}), 1.5); }, is_refused_with("gamma", "1.5"));
}

TEST(Solve, AModelOfEndsIsWorthNothing) {
  const Model model(2, {0, 0, 0}, {}, {{0, 1}});
  for (const double gamma : {0.9, 1.0}) EXPECT_EQ(solved(model, gamma).start_value, 0);
}

TEST(Solve, TrustsTheTerminatedFlag) {
  const Model model = model_of({{0, 0, 1, 20, 1, true}, {1, 0, 1, 5}});
  EXPECT_THAT(solved(model, 0.5).values, ElementsAre(20, 10));
}

TEST(Solve, IgnoresOutcomesThatNeverHappen) {
  EXPECT_EQ(solved(model_of({{0, 0, 2, 3}, {0, 0, 1, 0, 0}, {1, 0, 1, -1}}), 1).q[0], 3);
}

TEST(Solve, ASmallChangeIsNotASmallError) {
  // The second sweep changes the values by a millionth of what they still lack.
  const Model model = model_of({{0, 0, 1, 1e-6}, {1, 0, 0, 1e-6}});
  const Solution solution = solved(model, 0.999999);
  EXPECT_NEAR(solution.start_value, 1, 1e-9);
  EXPECT_LT(solution.error_bound, 1e-8);
}

TEST(Solve, WaitsForARareEnd) {
  const Model model = model_of({{0, 0, 1}, {1, 0, 0, 0, 1 - 1e-9}, {1, 0, 2, 7, 1e-9}});
  EXPECT_NEAR(solved(model, 1).start_value, 7, 1e-9);
}

TEST(Solve, FailsWhereDoublesCannotBoundTheError) {
  const Model model = model_of({{0, 0, 1, -1}, {1, 0, 0, -1}, {1, 0, 2, 0, 1e-20}});
  EXPECT_THAT([&] { solved(model, 1); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("double precision")));
}

TEST(Solve, NamesALoopThatPaysForEver) {
  Spaces spaces = Spaces::finite(4, 2);
  spaces.state_labels = {"home", "mine", "mine", "out"};
  const std::vector<std::vector<Move>> cases{
      {{0, 0, 3}, {0, 1, 1}, {1, 0, 3}, {1, 1, 1, 1}},                 // staying put
      {{0, 0, 3}, {0, 1, 1}, {1, 0, 3}, {1, 1, 2, 3}, {2, 0, 1, -2}},  // a gain on balance
      {{0, 0, 3}, {0, 1, 1}, {1, 1, 2, 3}, {2, 0, 1, -2}}};            // with no way out
  for (const auto& moves : cases) {
    EXPECT_THAT([&] { solve(model_of(moves), spaces, 1); }, is_refused_with("'mine'", "for ever"));
  }
}

TEST(Solve, FindsALoopThatPaysInALargeModel) {
  const Model model = grid_of({.rows = 60, .columns = 60, .slip = 0.2, .step_reward = 0.01});
  EXPECT_THAT([&] { solved(model, 1); }, is_refused_with("for ever"));
}

TEST(Solve, ALoopThatLosesOrBreaksEvenIsLeft) {
  for (const double back : {-0.4, -0.3}) {
    const Model model = model_of({{0, 0, 1, 0.1}, {1, 0, 2, 0.2}, {2, 0, 0, back}, {2, 1, 3, -5}});
    const Solution solution = solved(model, 1);
    EXPECT_DOUBLE_EQ(solution.start_value, -4.7);
    EXPECT_EQ(solution.policy[2], 1);
  }
}

TEST(Solve, AFreeLoopThatTiesIsNotTaken) {
  const Solution solution = solved(model_of({{0, 0, 0}, {0, 1, 1}, {1, 0, 0}, {1, 1, 2, 1}}), 1);
  EXPECT_THAT(solution.q, ElementsAre(1, 1, 1, 1, -infinity, -infinity));
  EXPECT_THAT(solution.policy, ElementsAre(1, 1, 0));
}

TEST(Solve, AFreeLoopCanBeTheBestChoice) {
  const Model model =
      model_of({{0, 0, 3, -5}, {0, 1, 1, -2}, {1, 0, 3, -1}, {1, 1, 2}, {2, 0, 3, -1}, {2, 1, 1}});
  const Solution solution = solved(model, 1);
  EXPECT_THAT(solution.values, ElementsAre(-2, 0, 0, 0));
  EXPECT_THAT(solution.policy, ElementsAre(1, 1, 1, 0));
}

TEST(Solve, AStateThatMayPayForEverIsWorthMinusInfinity) {
  const Model model = model_of(
      {{0, 0, 1, 9}, {0, 1, 3, -4}, {1, 1, 2, 0, 0.01}, {1, 1, 3, 0, 0.99}, {2, 1, 2, -1}});
  const Solution solution = solved(model, 1);
  EXPECT_THAT(solution.values, ElementsAre(-4, -infinity, -infinity, 0));
  EXPECT_THAT(solution.policy, ElementsAre(1, 1, 1, 0));
}

TEST(Solve, RefusesAStartThatPaysForEver) {
  EXPECT_THAT([] { solved(model_of({{0, 0, 0, -1}, {1, 0, 2}}), 1); },
              is_refused_with("start '0'", "reach an end"));
}

TEST(Solve, FindsTheShortestWayWhereValuesVanishOrTie) {
  for (const auto& [field, moves] : {std::pair<Field, int>{{2, 1122}, 1122},
                                     {{40, 1084}, 1122},
                                     {{2, 9000}, 9000},  // 0.9^9000 is 0 even as a double.
                                     {{.rows = 41, .columns = 60, .winding = true}, 1279}}) {
    Field goal_only = field;
    goal_only.step_reward = 0;
    goal_only.goal_reward = 1;
    for (const Model& model : {grid_of(field), grid_of(goal_only)}) {
      for (const double gamma : {0.9, 1.0}) {
        EXPECT_EQ(path_length(model, solved(model, gamma).policy), moves);
      }
    }
  }
}

TEST(Solve, KeepsTheDigitsOfATinyValue) {
  const Model model = grid_of({.rows = 1, .columns = 1123, .step_reward = 0, .goal_reward = 1});
  EXPECT_NEAR(solved(model, 0.9).start_value / std::pow(0.9, 1121), 1, 1e-9);
}

TEST(Solve, AFarGoalBeatsANearPitOrNoEndAtAll) {
  constexpr std::uint32_t last = 1121;
  for (const bool has_ends : {true, false}) {
    std::vector<Move> moves;
    for (std::uint32_t state = 0; state <= last; ++state) {
      moves.push_back({state, 0, state / 2, 0, 1, has_ends});
      moves.push_back({state, 1, (state + 1) % (last + 1), state == last ? 1.0 : 0, 1,
                       has_ends && state == last});
    }
    const Model model = model_of(moves);
    EXPECT_EQ(path_length(model, solved(model, 0.9).policy), 1122);
  }
}

TEST(Solve, PassesOverAHastyActionThatDriftsAway) {
  std::vector<Move> moves;
  for (std::uint32_t state = 0; state < 1000; ++state) {
    moves.push_back({state, 0, state + 1, -1, 0.3});
    moves.push_back({state, 0, state == 0 ? 0 : state - 1, -1, 0.7});
    moves.push_back({state, 1, state + 1, -1, 0.2});
    moves.push_back({state, 1, state, -1, 0.8});
  }
  EXPECT_NEAR(solved(model_of(moves), 1).start_value, -1 / 0.3 - 999 / 0.2, 1e-6);
}

TEST(Solve, ALongWaitInAWideModelIsWorthLessThanAnyFirstGuess) {
  // Each state leads to any of three others, and ends one step in ten thousand.
  std::vector<Move> moves;
  for (std::uint32_t state = 0; state < 500; ++state) {
    moves.push_back({state, 0, 500, -1, 1e-4});
    for (const std::uint32_t stride : {1, 7, 31}) {
      moves.push_back({state, 0, (state * stride + 1) % 500, -1, (1 - 1e-4) / 3});
    }
  }
  EXPECT_NEAR(solved(model_of(moves), 1).start_value, -1e4, 1e-6);
}

TEST(Solve, FailsWhenValuesOverflow) {
  EXPECT_THAT([] { solved(model_of({{0, 0, 1, 1e308}, {1, 0, 2, 1e308}}), 1); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("too large")));
}

TEST(Solve, PollCanStopTheRun) {
  const Model model = grid_of({.rows = 30, .columns = 30, .slip = 0.2});
  EXPECT_THROW(solve(model, Spaces::finite(900, 4), 1, 1e-9, [] { throw 130; }), int);
}

TEST(PolicyValue, WeighsTheStarts) {
  const Model model(1, {0, 1, 2, 2}, {{1, 0, 1, false}, {1, 100, 2, true}},
                    {{0, 0.5}, {1, 0.25}, {2, 0.25}});
  EXPECT_DOUBLE_EQ(policy_value(model, 0.8, std::vector{0, 0, 0}), 65);
}

TEST(PolicyValue, ALoopIsWorthItsSign) {
  const Model model = model_of({{0, 0, 1, 3}, {1, 0, 1, -1}, {1, 1, 1, 0}, {1, 2, 1, 1}});
  EXPECT_EQ(policy_value(model, 1, std::vector{0, 0}), -infinity);
  EXPECT_EQ(policy_value(model, 1, std::vector{0, 1}), 3);
  EXPECT_EQ(policy_value(model, 1, std::vector{0, 2}), infinity);
  EXPECT_EQ(policy_value(model, 0.5, std::vector{0, 0}), 2);
}

TEST(PolicyValue, LooksOnlyWhereThePolicyGoes) {
  const Model model = model_of({{0, 0, 2, 3}, {0, 1, 1}, {1, 0, 1, 1}});
  EXPECT_EQ(policy_value(model, 1, std::vector{0, 1, 0}), 3);
  EXPECT_THAT([&] { policy_value(model, 1, std::vector{1, 1, 0}); },
              is_refused_with("action 1 in state 1"));
  EXPECT_THAT([&] { policy_value(model, 1, std::vector{0}); }, is_refused_with("has 3"));
}

TEST(PolicyValue, IsExactForAPolicyThatDriftsAwayFromTheEnd) {
  // One step in ten goes forward: the k-th cell takes (9^(k+1) - 1) * 10 / 8 steps to leave.
  std::vector<Move> moves;
  double steps = 0;
  for (std::uint32_t state = 0; state < 30; ++state) {
    moves.push_back({state, 0, state + 1, -1, 0.1});
    moves.push_back({state, 0, state == 0 ? 0 : state - 1, -1, 0.9});
    steps += (std::pow(9, state + 1) - 1) * 10 / 8;
  }
  EXPECT_NEAR(policy_value(model_of(moves), 1, std::vector<Action>(31)) / steps, -1, 1e-12);
}

}  // namespace
}  // namespace qlearn::plan
