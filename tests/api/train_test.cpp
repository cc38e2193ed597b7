// Whole runs with little or nothing set, against hand-computed values and the planner.
#include <fmt/format.h>

#include "rules/row.hpp"
#include "support/helpers.hpp"
#include "support/runs.hpp"

namespace qlearn {
namespace {

using testing::Contains;
using testing::FloatEq;
using testing::IsEmpty;
using testing::Pointwise;

constexpr float x = rules::no_value;

/// One winding corridor, of 20 moves a row and 2 between rows.
std::string winding_maze(int rows) {
  std::string map = "S" + std::string(20, '.') + "\n";
  for (int row = 1; row < rows; ++row) {
    const std::string wall(20, '#');
    map += (row % 2 == 1 ? wall + "." : "." + wall) + "\n" + std::string(21, '.') + "\n";
  }
  map[map.size() - 2] = 'G';
  return map;
}

TEST(Train, ALoopThatIsSeenEarlyDoesNotOutscoreAWayToTheGoal) {
  const Scratch scratch;
  const std::string maze = scratch.write("maze.txt", "S.......G\n");
  const Trained run =
      train(maze, {.algo = Algo::dqn, .steps = 6000, .eval_every = 500, .hidden = {{32}}});
  EXPECT_EQ(run.result->eval->mean, -8);

  const Score looping = *train(maze, {.algo = Algo::dqn, .steps = 1}).result->eval;
  EXPECT_EQ(looping.cut, looping.episodes);
  EXPECT_NEAR(looping.mean, -10'000, 2);
}

TEST(Train, GivesTheCorridorsValues) {
  const Trained run = train("corridor");
  EXPECT_THAT(q_of(run, "A"), Pointwise(FloatEq(), std::vector<float>{x, 90}));
  EXPECT_THAT(q_of(run, "B"), Pointwise(FloatEq(), std::vector<float>{81, 100}));
  EXPECT_FLOAT_EQ(q_of(train("corridor", {.gamma = 0.8}), "A")[1], 80);
}

TEST(Train, GivesAllTwelveValuesOfTheGrid) {
  for (const auto& [gamma, a, b, c] :
       {std::array{0.9F, 90.F, 81.F, 72.9F}, {0.5F, 50.F, 25.F, 12.5F}}) {
    for (int seed = 0; seed < 10; ++seed) {
      const Trained run = train("grid", {.gamma = gamma, .seed = seed});
      EXPECT_EQ(run.result->stopped, Stopped::converged);
      EXPECT_THAT(q_of(run, "0,0"), Pointwise(FloatEq(), std::vector<float>{x, c, x, a}));
      EXPECT_THAT(q_of(run, "0,1"), Pointwise(FloatEq(), std::vector<float>{x, b, b, 100}));
      EXPECT_THAT(q_of(run, "1,0"), Pointwise(FloatEq(), std::vector<float>{b, x, x, b}));
      EXPECT_THAT(q_of(run, "1,1"), Pointwise(FloatEq(), std::vector<float>{a, x, c, a}));
      EXPECT_THAT(q_of(run, "1,2"), Pointwise(FloatEq(), std::vector<float>{100, x, b, x}));
    }
  }
}

TEST(Train, GoesOnWithoutAnExactScoreWhereThePlannerGivesUp) {
  const Scratch scratch;
  const std::string world = scratch.write("long.csv",
                                          "state,action,next_state,probability,reward\n"
                                          "a,go,b,1,1\nb,go,a,1,0\n");
  const Settings patient{.gamma = 1 - 1e-15};
  EXPECT_THROW(solve(open_world(world), patient), Error);
  const Trained run = train(world, overlay(patient, {.steps = 100, .eval_episodes = 1}));
  EXPECT_EQ(run.result->steps, 100);
  EXPECT_FALSE(run.result->optimal_value || run.result->policy_value);
}

TEST(Train, ComesWithinOnePercentOfTheOptimumByItself) {
  for (const std::string world : {"FrozenLake-v1", "CliffWalking-v1", "Taxi-v4"}) {
    const Trained run = train(world);
    const Result& result = *run.result;
    EXPECT_EQ(result.stopped, Stopped::converged) << world;
    EXPECT_NEAR(*result.policy_value / *result.optimal_value, 1, 0.01) << world;
    EXPECT_NEAR(*result.value / *result.optimal_value, 1, 0.01) << world;
    EXPECT_THAT(warning_codes(run), IsEmpty()) << world;
  }
}

TEST(Train, FindsAFarRewardBehindANearOne) {
  std::string lock = "state,action,next_state,probability,reward\n";
  for (int state = 0; state < 60; ++state) {
    lock += fmt::format("{0},back,0,1,0.01\n{0},on,{1},1,{2}\n", state, state + 1,
                        state == 59 ? 100 : 0);
  }
  const Scratch scratch;
  const Trained run = train(scratch.write("lock.csv", lock));
  EXPECT_NEAR(*run.result->policy_value, 100 * std::pow(0.99, 59), 1e-6);
}

TEST(Train, FindsTheShortestWayThroughAMaze) {
  const Scratch scratch;
  const Trained run = train(scratch.write("maze.txt", winding_maze(25)));
  EXPECT_EQ(run.result->eval->length, 25 * 20 + 24 * 2);
  EXPECT_EQ(run.result->value, -548);
}

TEST(Train, StopsInAnOpenRoomWhereCountlessWaysTie) {
  std::string map;
  for (int row = 0; row < 50; ++row) map += std::string(50, '.') + "\n";
  const Scratch scratch;
  const Trained run = train(scratch.write("room.txt", map), {.start = "0,0", .goal = "49,49"});
  EXPECT_EQ(run.result->eval->length, 98);
  EXPECT_LT(run.result->steps, 1'000'000);
}

TEST(Train, LearnsEveryStartOfAMazeThatNamesNone) {
  const Scratch scratch;
  const Trained run = train(scratch.write("maze.txt", "." + winding_maze(5).substr(1)));
  EXPECT_NEAR(*run.result->policy_value, *run.result->optimal_value, 1e-9);
  EXPECT_EQ(q_of(run, "0,0")[3], -108);
}

TEST(Train, RefusesADiscountThatFloatsCannotCarryToTheStart) {
  const Scratch scratch;
  const std::string maze = scratch.write("maze.txt", winding_maze(51));
  EXPECT_THAT([&] { train(maze, {.gamma = 0.9}); }, is_refused_with("1,120 moves", "Raise gamma"));
  EXPECT_THAT([&] { train(maze, {.gamma = 0.9, .goal_reward = 100, .step_reward = 0}); },
              is_refused_with("Raise gamma"));
  EXPECT_EQ(train(maze, {.gamma = 0.999}).result->eval->length, 1120);
}

TEST(Train, DoesNotCircleWhereALoopTiesWithTheWayOut) {
  const Trained run = train("grid", {.gamma = 1});
  EXPECT_EQ(run.result->eval->mean, 100);
  EXPECT_EQ(run.result->eval->cut, 0);
}

TEST(Train, TakesExactlyTheStepsOrEpisodesAskedFor) {
  for (const int envs : {1, 7, 64})
    EXPECT_EQ(train("FrozenLake-v1", {.steps = 1001, .envs = envs}).result->steps, 1001);
  EXPECT_EQ(train("FrozenLake-v1", {.episodes = 37}).result->episodes, 37);
}

TEST(Train, GivesTheSameBitsForTheSameSeed) {
  for (const Algo algo : every_algo()) {
    const auto learned = [&](int seed) {
      return tensors_of(train("FrozenLake-v1", {.algo = algo, .steps = 1200, .seed = seed}));
    };
    EXPECT_TRUE(learned(1) == learned(1)) << name_of(algo);
    EXPECT_FALSE(learned(1) == learned(2)) << name_of(algo);
  }
}

TEST(Train, LearnsTheSameWithEvaluationOnOrOff) {
  EXPECT_TRUE(tensors_of(train("FrozenLake-v1", {.steps = 5000, .eval_every = 500})) ==
              tensors_of(train("FrozenLake-v1", {.steps = 5000, .eval_every = 0})));
}

TEST(Train, StopsANetworkOnceItClearsTheBar) {
  const Trained run = train("CartPole-v1", {.stop_at = 100});
  EXPECT_EQ(run.settings.algo, Algo::dqn);
  EXPECT_EQ(run.result->stopped, Stopped::threshold);
  EXPECT_GT(run.result->eval->mean, 100);
}

TEST(Train, LearnsAContinuousWorldThroughBins) {
  const Trained run = train("MountainCar-v0", {.steps = 600'000, .bins = {{20}}});
  EXPECT_EQ(run.settings.algo, Algo::q);
  EXPECT_GT(run.result->eval->mean, -170);
  EXPECT_THAT([] { train("MountainCar-v0", {.algo = Algo::q}); }, is_refused_with("--bins"));
}

TEST(Train, SaysWhenThePolicyFallsShort) {
  EXPECT_THAT(warning_codes(train("CliffWalking-v1", {.steps = 100})),
              testing::IsSupersetOf({"not-optimal", "episodes-cut"}));
  EXPECT_THAT(warning_codes(train("CartPole-v1", {.steps = 100})), Contains("not-converged"));
}

TEST(Train, StopsWhenTheCallbackSaysSo) {
  const Trained run = train("FrozenLake-v1", {.steps = 1'000'000'000'000},
                            [](const Progress&) { return Order::stop; });
  EXPECT_EQ(run.result->stopped, Stopped::callback);
  EXPECT_TRUE(run.result->eval.has_value());
}

TEST(Solve, GivesAPolicyThatEarnsItsValue) {
  const WorldSpec cliff = open_world("CliffWalking-v1");
  const Solved solved = solve(cliff, {.gamma = 1});
  EXPECT_NEAR(solved.value, -13, 1e-9);
  EXPECT_EQ(evaluate(*solved.run.policy, cliff).mean, -13);
  EXPECT_THAT([] { solve(open_world("CartPole-v1")); }, is_refused_with("no model"));
}

}  // namespace
}  // namespace qlearn
