#include <cmath>
#include <vector>

#include <gmock/gmock.h>

#include "core/fields.hpp"
#include "deep/deep.hpp"
#include "qlearn/random.hpp"
#include "support/helpers.hpp"

namespace qlearn::deep {
namespace {

using testing::ElementsAre;
using testing::FloatNear;

/// A small learner that is fed by hand.
struct Driver {
  Driver(const Spaces& spaces, const Settings& given, int lanes = 1)
      : from(spaces, lanes), outcomes(spaces, lanes), actions(lanes), all{0, lanes} {
    const Settings small{.algo = Algo::dqn,
                         .gamma = 0.5,
                         .hidden = std::vector{16},
                         .batch_size = 16,
                         .target_every = 20,
                         .buffer_size = 300,
                         .warmup = 20};
    chosen = choose_settings(overlay(small, given), spaces, {});
    learner = make_learner(spaces, chosen, lanes);
  }

  void observe(State state, Action action, float reward, State next, End end, Mask allowed = {}) {
    from.set(0, state);
    actions[0] = action;
    outcomes.next.set(0, next, allowed);
    outcomes.rewards[0] = reward;
    outcomes.ends[0] = end;
    learner->observe({from, actions, outcomes}, {0, 1});
  }

  /// Plays rounds [first, last) of a world of noise that depends only on the round.
  void play(int first, int last) {
    for (int round = first; round < last; ++round) {
      Random random(round);
      for (float& value : from.values) value = static_cast<float>(random.uniform(0, 10));
      for (float& value : outcomes.next.values) value = static_cast<float>(random.uniform(0, 10));
      learner->act(from, all, actions);
      std::ranges::copy(actions, outcomes.rewards.begin());
      std::ranges::fill(outcomes.ends, end_of(round % 23 == 22, round % 31 == 30));
      learner->observe({from, actions, outcomes}, all);
    }
  }

  std::vector<float> q(Observation observation) const {
    std::vector<float> values(from.actions);
    learner->q_values(observation, values);
    return values;
  }

  Tensors tensors() const { return learner->policy()->tensors(); }

  Observations from;
  Outcomes outcomes;
  std::vector<Action> actions;
  Lanes all;
  Settings chosen;
  std::unique_ptr<Learner> learner;
};

const Spaces numbers = Spaces::vector(3, 2);

Spaces masked(State states, int actions) {
  Spaces spaces = Spaces::finite(states, actions);
  spaces.masked = true;
  return spaces;
}

TEST(Dqn, BootstrapsUnlessTerminatedAndOnlyFromAllowedActions) {
  for (const bool double_q : {false, true}) {
    Driver driver(masked(3, 3),
                  {.learning_rate = 0.003, .train_every = 0, .n_step = 1, .double_q = double_q});
    const float last_rewards[] = {-5, -2, 9};
    for (Action a = 0; a < 3; ++a) {
      driver.observe(1, a, last_rewards[a], 2, End::terminated, ActionSet(3));
    }
    driver.observe(0, 0, 0, 1, End::none, ActionSet(3, {0, 1}));
    driver.observe(0, 1, 1, 1, End::truncated);
    driver.observe(0, 2, 1, 1, End::terminated);
    driver.learner->learn(3000);
    EXPECT_THAT(driver.q(0),
                ElementsAre(FloatNear(-1, 0.1), FloatNear(5.5, 0.1), FloatNear(1, 0.1)));
  }
}

TEST(Dqn, TheConservativePenaltyKeepsUnloggedActionsBelowInAnyUnits) {
  for (const float unit : {1e-6F, 1.0F, 1e6F}) {
    Driver driver(Spaces::finite(1, 2), {.learning_rate = 0.003, .train_every = 0, .cql = 1});
    driver.observe(0, 1, -unit, 0, End::terminated);
    driver.learner->learn(2000);
    EXPECT_NEAR(driver.q(0)[1] / unit, -1, 0.05);
    EXPECT_LT(driver.q(0)[0] / unit, -3);
  }
}

TEST(Dqn, AnEvaluatorLearnsTheValuesOfTheGivenPolicyInAnyUnits) {
  const Spaces spaces = Spaces::finite(2, 2);
  Driver likes_action_0(spaces, {.train_every = 0});
  likes_action_0.observe(1, 0, 1, 0, End::terminated);
  likes_action_0.learner->learn(100);

  for (const float unit : {1e-6F, 1.0F, 1e6F}) {
    Driver driver(spaces, {.learning_rate = 0.003, .train_every = 0, .n_step = 3, .cql = 5});
    driver.learner = make_evaluator(spaces, driver.chosen, 1, likes_action_0.learner->policy());
    driver.observe(0, 0, unit, 1, End::none);
    driver.observe(1, 1, 8 * unit, 0, End::terminated);
    driver.observe(1, 0, 2 * unit, 0, End::terminated);
    driver.learner->learn(2000);
    EXPECT_NEAR(driver.q(0)[0] / unit, 1 + 0.5 * 2, 0.1);  // The best policy would earn 5.
  }
}

TEST(Dqn, AnAbandonedEpisodeCountsAsTruncated) {
  Driver driver(Spaces::finite(3, 1), {.learning_rate = 0.003, .train_every = 0, .n_step = 3});
  driver.observe(0, 0, 1, 1, End::none);
  driver.observe(1, 0, 2, 2, End::none);
  driver.learner->abandon(0);
  driver.observe(2, 0, 8, 0, End::terminated);
  driver.learner->learn(3000);
  EXPECT_NEAR(driver.q(0)[0], 4, 0.1);
}

TEST(Dqn, ActsOnlyAsAllowed) {
  for (const Explore explore : {Explore::random, Explore::greedy, Explore::boltzmann}) {
    Driver driver(masked(2, 70), {.explore = explore}, 2);
    driver.from.set(0, 0, ActionSet(70, {5, 40}));
    driver.from.set(1, 1, ActionSet(70, {69}));
    for (int i = 0; i < 50; ++i) {
      driver.learner->act(driver.from, driver.all, driver.actions);
      ASSERT_THAT(driver.actions, ElementsAre(testing::AnyOf(5, 40), 69));
    }
  }
}

TEST(Dqn, CountsStepsWhateverTheLanes) {
  for (const int lanes : {1, 8}) {
    for (const int warmup : {0, 100}) {
      Driver driver(numbers, {.epsilon = Schedule(1, 0, 800), .train_every = 3, .warmup = warmup},
                    lanes);
      driver.play(0, 400 / lanes);
      EXPECT_EQ(driver.learner->stats().updates, (400 - warmup) / 3);
      EXPECT_EQ(driver.learner->stats().epsilon, 0.5);
    }
  }
}

TEST(Dqn, TheTargetNetworkMovesOnlyEveryTargetEveryUpdates) {
  // One state that pays 1 for ever: each copy adds one more term of 1 + 1/2 + 1/4 + ...
  Driver driver(Spaces::finite(1, 1),
                {.learning_rate = 0.003, .train_every = 0, .target_every = 400, .n_step = 1});
  driver.observe(0, 0, 1, 0, End::none);
  for (int copy = 0; copy < 3; ++copy) {
    const float before = driver.q(0)[0];
    driver.learner->learn(400);
    EXPECT_NEAR(driver.q(0)[0], 1 + 0.5 * before, 0.01);
  }
}

TEST(Dqn, ASoftTargetMovesAShareOfTheWay) {
  // With no hidden layer, values blend as weights do. The target goes from 0 to 1/4, then to 15/32.
  Driver driver(Spaces::finite(1, 1), {.hidden = std::vector<int>(),
                                       .train_every = 0,
                                       .target_every = 3000,
                                       .n_step = 1,
                                       .tau = 0.25});
  driver.observe(0, 0, 1, 0, End::none);
  for (const double target : {0.0, 0.25, 15.0 / 32}) {
    driver.learner->learn(3000);
    EXPECT_NEAR(driver.q(0)[0], 1 + 0.5 * target, 0.01);
  }
}

TEST(Dqn, WithTrainEveryZeroLearnsOnlyWhenTold) {
  Driver driver(numbers, {.train_every = 0});
  driver.learner->learn(5);  // There is nothing to learn from yet.
  driver.play(0, 100);
  EXPECT_EQ(driver.learner->stats().updates, 0);
  driver.learner->learn(7);
  EXPECT_EQ(driver.learner->stats().updates, 7);
  EXPECT_GT(driver.learner->stats().td_error, 0);
}

TEST(Dqn, ARestoredLearnerContinuesBitForBit) {
  Driver whole(numbers, {}, 2);
  whole.play(0, 1000);
  for (const int stop : {0, 7, 100, 437}) {  // The ring is full after 150 rounds.
    Driver first(numbers, {}, 2), second(numbers, {.seed = 5}, 2);
    first.play(0, stop);
    Archive saved;
    first.learner->keep(saved);
    Archive restoring(saved.entries());
    second.learner->keep(restoring);
    EXPECT_EQ(second.tensors(), first.tensors());
    EXPECT_EQ(second.learner->stats().td_error, first.learner->stats().td_error);
    second.play(stop, 1000);
    EXPECT_EQ(second.tensors(), whole.tensors());
  }
}

TEST(Dqn, LookingAtItChangesNothingAndTheSeedDoes) {
  const std::vector<float> observation{1, 2, 3};
  Driver watched(numbers, {}), left_alone(numbers, {}), reseeded(numbers, {.seed = 1});
  watched.play(0, 100);
  const auto snapshot = watched.learner->policy();
  const std::vector<float> then = watched.q(observation);
  watched.play(100, 200);
  left_alone.play(0, 200);
  reseeded.play(0, 200);
  EXPECT_EQ(watched.tensors(), left_alone.tensors());
  EXPECT_NE(watched.tensors(), reseeded.tensors());

  std::vector<float> q(2);
  snapshot->q_values(observation, q);
  EXPECT_EQ(q, then);
}

TEST(Dqn, StartsFromAPolicyOfTheSameShapeAndKeepsItsScaling) {
  const std::vector<float> observation{1, 2, 3};
  Driver teacher(numbers, {}), pupil(numbers, {.seed = 1});
  teacher.play(0, 200);
  const auto policy = teacher.learner->policy();
  pupil.learner->start_from(*policy);
  EXPECT_EQ(pupil.tensors(), teacher.tensors());
  pupil.play(0, 2);
  EXPECT_NEAR(pupil.q(observation)[0], teacher.q(observation)[0], 1e-3);

  const Driver wider(numbers, {.hidden = std::vector{32}});
  EXPECT_THAT([&] { wider.learner->start_from(*policy); },
              is_refused_with("hidden 16", "hidden 32"));
}

TEST(Dqn, SaysWhenValuesOverflow) {
  Driver driver(Spaces::finite(1, 1), {.train_every = 0, .normalize = false});
  driver.observe(0, 0, 1e30F, 0, End::terminated);
  const auto overflows = testing::ThrowsMessage<Error>(testing::HasSubstr("large rewards"));
  driver.learner->learn(10);
  EXPECT_THAT([&] { driver.learner->policy(); }, overflows);
  EXPECT_THAT([&] { driver.learner->learn(2000); }, overflows);
}

}  // namespace
}  // namespace qlearn::deep
