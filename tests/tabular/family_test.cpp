// What each learner is known for, and that all of them reach the planner's values.
#include "plan/plan.hpp"
#include "support/helpers.hpp"
#include "support/random_model.hpp"
#include "support/runs.hpp"
#include "worlds/model_world.hpp"

namespace qlearn {
namespace {

/// The largest gap between a run's Q values and the planner's.
double worst_error(const Run& run, const WorldSpec& world, double gamma) {
  const std::vector<double> exact = plan::solve(*world.model, world.spaces, gamma).q;
  double worst = 0;
  for (State state = 0; state < world.spaces.states; ++state) {
    const auto q = q_of(run, std::to_string(state));
    for (Action a = 0; a < world.spaces.actions; ++a) {
      if (world.model->allows(state, a))
        worst = std::max(worst, std::abs(q[a] - exact[state * q.size() + a]));
    }
  }
  return worst;
}

TEST(OffPolicyLearners, ConvergeToThePlannersValuesOnRandomWorlds) {
  constexpr double gamma = 0.8;
  for (std::uint64_t seed = 0; seed < 4; ++seed) {
    const Model model =
        random_model(seed, {.states = 6, .outcomes = seed == 0 ? 1 : 3, .termination = 0.1});
    const WorldSpec world = worlds::from_model("random", Spaces::finite(6, 3),
                                               {.gamma = gamma, .time_limit = 7}, model);
    for (const Algo algo :
         {Algo::q, Algo::double_q, Algo::q_lambda, Algo::dyna_q, Algo::prioritized_sweeping}) {
      for (const Explore explore : {Explore::random, Explore::epsilon}) {
        Settings settings{.algo = algo,
                          .steps = explore == Explore::random ? 100'000 : 250'000,
                          .explore = explore};
        if (algo == Algo::dyna_q || algo == Algo::prioritized_sweeping) settings.planning_steps = 1;
        EXPECT_LT(worst_error(train(world, settings), world, gamma), 0.1)
            << name_of(algo) << ", " << name_of(explore) << ", world " << seed;
      }
    }
  }
}

TEST(OnTheCliff, QLearningTakesTheEdgeAndSarsaEarnsMoreWhileLearning) {
  const auto learn = [](Algo algo) {
    return *train("CliffWalking-v1", {.algo = algo, .episodes = 3000, .epsilon = 0.1}).result;
  };
  const Result bold = learn(Algo::q);
  EXPECT_EQ(bold.eval->length, 13);
  for (const Algo algo : {Algo::sarsa, Algo::expected_sarsa}) {
    const Result careful = learn(algo);
    EXPECT_THAT(careful.eval->length, testing::AnyOf(15, 17));
    EXPECT_GT(*careful.train_mean, *bold.train_mean + 10);
  }
}

TEST(MaximisationBias, InflatesQLearningButNotDoubleQ) {
  const auto mean_estimate = [](Algo algo) {
    double sum = 0;
    for (int seed = 0; seed < 100; ++seed) {
      const Settings settings{.algo = algo,
                              .episodes = 100,
                              .seed = seed,
                              .eval_episodes = 1,
                              .explore = Explore::random,
                              .alpha = 0.1};
      sum += q_of(train("max-bias", settings), "A")[0];
    }
    return sum / 100;
  };
  // Going left is truly worth -0.1.
  EXPECT_GT(mean_estimate(Algo::q), 0.05);
  EXPECT_LT(mean_estimate(Algo::double_q), 0);
}

TEST(PrioritizedSweeping, NeedsATenthOfQLearningsStepsInAMaze) {
  std::string map;
  for (int row = 0; row < 41; ++row) {
    const std::string wall(40, '#');
    map += (row % 4 == 1 ? wall + "." : row % 4 == 3 ? "." + wall : std::string(41, '.')) + "\n";
  }
  const Scratch scratch;
  const std::string maze = scratch.write("maze.txt", map);
  const auto learn = [&](Algo algo) {
    return *train(maze, {.algo = algo, .envs = 1, .start = "0,0", .goal = "40,40"}).result;
  };
  const Result plain = learn(Algo::q);
  const Result sweeping = learn(Algo::prioritized_sweeping);
  EXPECT_EQ(sweeping.policy_value, plain.policy_value);
  EXPECT_LT(sweeping.steps * 10, plain.steps);
}

TEST(Exploring, EveryWayFindsTheGridsBestPolicy) {
  for (const Explore explore :
       {Explore::epsilon, Explore::boltzmann, Explore::random, Explore::ucb}) {
    Settings settings{.steps = 20'000, .explore = explore};
    if (explore == Explore::boltzmann) settings.boltzmann_k = 1.05;
    const Result result = *train("grid", settings).result;
    EXPECT_DOUBLE_EQ(*result.policy_value, *result.optimal_value) << name_of(explore);
  }
  const Result optimist = *train("grid", {.explore = Explore::greedy, .initial_q = 100}).result;
  EXPECT_DOUBLE_EQ(*optimist.policy_value, *optimist.optimal_value);
}

}  // namespace
}  // namespace qlearn
