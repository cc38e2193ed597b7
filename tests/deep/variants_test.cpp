// What every member of the DQN family must do, whichever parts it has.
#include <cmath>

#include "plan/plan.hpp"
#include "rules/row.hpp"
#include "support/helpers.hpp"
#include "support/network_variants.hpp"
#include "support/random_model.hpp"
#include "support/runs.hpp"
#include "worlds/model_world.hpp"

namespace qlearn::deep {
namespace {

TEST(NetworkVariants, ComeNearThePlannersValuesFromRandomPlay) {
  constexpr double gamma = 0.7;
  for (const auto& [name, variant] : network_variants()) {
    // Huber's loss finds a mean only where outcomes do not vary.
    const int outcomes = variant.loss == Loss::huber ? 1 : 3;
    const Model model =
        random_model(3, {.states = 5, .outcomes = outcomes, .forbidden = 0.4, .termination = 0.1});
    const WorldSpec world = worlds::from_model("random", Spaces::finite(5, 3),
                                               {.gamma = gamma, .time_limit = 7}, model);
    const plan::Solution exact = plan::solve(model, world.spaces, gamma);

    const Settings plenty{.steps = 30'000,
                          .eval_every = 0,
                          .eval_episodes = 1,
                          .explore = Explore::random,
                          .train_every = 3};
    const Trained run = train(world, overlay(variant, plenty));
    for (State state = 0; state < 4; ++state) {
      const auto q = q_of(run, std::to_string(state));
      for (Action a = 0; a < 3; ++a) {
        // Munchausen lowers the other actions' values on purpose.
        if (!model.allows(state, a) || (variant.munchausen && a != exact.policy[state])) continue;
        EXPECT_NEAR(q[a], exact.q[state * 3 + a], 0.08) << name;
      }
    }
  }
}

/// One choice among rewards of these sizes, after which the episode ends.
std::vector<float> bandit_values(const std::vector<double>& rewards, const Settings& settings) {
  Agent agent(Spaces::finite(1, std::ssize(rewards)),
              overlay(settings, {.algo = Algo::dqn, .hidden = {{16}}, .train_every = 0}));
  for (Action a = 0; a < std::ssize(rewards); ++a) agent.observe({0, a, rewards[a], 0, true});
  agent.learn(10'000);
  std::vector<float> q(rewards.size());
  agent.q_values(0, q);
  return q;
}

TEST(NetworkVariants, MunchausenWidensSmallGapsTenfoldAndLargeOnesByAReward) {
  // A typical reward is 1.00, and the fixed point is Q = r + 0.9 max(Q - best Q, -1).
  const auto near = [](float value) { return testing::FloatNear(value, 0.02); };
  EXPECT_THAT(bandit_values({1.2, 1.15, 0.5}, {.target_every = 50, .munchausen = true}),
              testing::ElementsAre(near(1.2), near(1.2 - 0.5), near(0.5 - 0.9)));
}

TEST(NetworkVariants, ARareRewardCountsInFullUnlessTheLossIsHubers) {
  const auto value = [](const Settings& settings) {
    Agent agent(Spaces::finite(1, 1),
                overlay(settings, {.algo = Algo::dqn, .hidden = {{16}}, .train_every = 0}));
    for (const double reward : {1, 1, 1, 9}) agent.observe({0, 0, reward, 0, true});
    agent.learn(5000);
    float q = 0;
    agent.q_values(0, {&q, 1});
    return q;
  };
  EXPECT_NEAR(value({.prioritized = false}), 3, 0.05);
  EXPECT_NEAR(value({.prioritized = true}), 3, 0.05);
  // A typical reward is sqrt(21), and the 9 pulls no harder than an error of that size.
  EXPECT_NEAR(value({.loss = Loss::huber}), 1 + std::sqrt(21) / 3, 0.05);
}

/// The Q values at one point, after play in which rewards and observations have these units.
std::vector<float> values_in_units(const Settings& settings, float reward, float length) {
  Agent agent(Spaces::vector(1, 2), settings);
  Random random;
  std::vector<float> from{0}, next{0}, q(2);
  for (int step = 0; step < 2500; ++step, from = next) {
    const Action action = agent.explore(from);
    next[0] = length * static_cast<float>(random.uniform(action, 2));
    agent.observe({from, action, step < 100 ? 0 : reward * next[0] / length, next, step % 9 == 8});
  }
  agent.q_values(std::vector{length}, q);
  for (float& value : q) value /= reward;
  return q;
}

TEST(NetworkVariants, LearnAlikeInAnyUnits) {
  for (const auto& [name, variant] : network_variants()) {
    const std::vector<float> usual = values_in_units(variant, 1, 1);
    EXPECT_GT(usual[1], 1) << name;
    for (const float unit : {0x1p-20F, 0x1p20F}) {
      EXPECT_THAT(values_in_units(variant, unit, 1 / unit),
                  testing::Pointwise(testing::FloatNear(0.02 * usual[1]), usual))
          << name;
    }
  }
}

TEST(Pqn, LearnsLambdaReturnsThatStayWithinAnEpisode) {
  Agent agent(
      Spaces::finite(7, 1),
      {.algo = Algo::pqn, .gamma = 0.5, .trace_decay = 0.5, .hidden = {{16}}, .batch_size = 4});
  agent.observe({0, 0, 1, 1}, 0);
  agent.observe({3, 0, 1, 4, false, true}, 1);  // Truncated.
  agent.observe({1, 0, 2, 2}, 0);
  agent.observe({4, 0, 2, 0}, 1);  // Abandoned.
  agent.observe({2, 0, 4, 5, true}, 0);
  agent.observe({5, 0, 3, 6}, 0);
  agent.observe({6, 0, 4, 0}, 1);
  agent.learn(3000);  // The returns are found once, while all values are still 0.

  const std::vector<float> by_hand{1 + 0.25 * 3, 2 + 0.25 * 4, 4, 1, 2, 3, 4};
  for (State state = 0; state < by_hand.size(); ++state) {
    float q = 0;
    agent.q_values(state, {&q, 1});
    EXPECT_NEAR(q, by_hand[state], 0.03) << state;
  }
}

TEST(Pqn, UpdatesOnceForEveryTrainEveryStepsOfWholeRollouts) {
  for (const int envs : {1, 8}) {
    const Settings settings{.algo = Algo::pqn,
                            .steps = 1050,
                            .envs = envs,
                            .eval_episodes = 1,
                            .train_every = 30,
                            .buffer_size = 100};
    EXPECT_EQ(train("CartPole-v1", settings).result->updates, 1000 / 30);
  }
}

TEST(Pqn, RefusesWhatNeedsReplayOrATargetNetwork) {
  for (const Settings& part :
       {Settings{.tau = 0.5}, Settings{.double_q = true}, Settings{.prioritized = true},
        Settings{.munchausen = true}, Settings{.train_every = 0}}) {
    EXPECT_THAT([&] { Agent(Spaces::vector(1, 2), overlay(part, {.algo = Algo::pqn})); },
                is_refused_with("pqn", "dqn"));
  }
}

}  // namespace
}  // namespace qlearn::deep
