#include <cmath>
#include <map>
#include <vector>

#include "support/helpers.hpp"
#include "worlds/catalog.hpp"
#include "worlds/classic_control.hpp"
#include "worlds/describe.hpp"

namespace qlearn::worlds {
namespace {

using testing::DoubleNear;
using testing::Pointwise;

WorldSpec world(std::string_view name, const Settings& settings = {}) {
  return find(name, settings).value();
}

TEST(Catalog, LeavesOtherNamesToTheCaller) {
  EXPECT_FALSE(find("LunarLander-v3", {}));
  EXPECT_THAT([] { find("absent.TXT", {}); }, is_refused_with("cannot read absent.TXT"));
  EXPECT_THAT([] { find("CartPole-v1", {.slip = 0.1}); }, is_refused_with("does not use slip"));
  EXPECT_THAT([] { find("grid", {.legend = "A=goal"}); }, is_refused_with("does not use legend"));
}

TEST(BuiltIn, HasTheKnownOptimalValues) {
  const std::map<std::string, double> values{
      {"corridor", 90},
      {"grid", (90 + 100 + 81 + 90 + 100) / 5.0},
      {"FrozenLake-v1", 0.542026},
      {"FrozenLake8x8-v1", 0.414640},
      {"CliffWalking-v1", -12.247898},
      {"CliffWalkingSlippery-v1", -46.352672},
      {"Taxi-v4", 6.327464},
  };
  for (const auto& [name, value] : values)
    EXPECT_NEAR(optimal_value(world(name)), value, 6e-7) << name;
}

TEST(BuiltIn, NumbersStatesAndActionsAsGymnasiumDoes) {
  EXPECT_EQ(outcomes_of(world("FrozenLake-v1"), "14", 2),
            "0.3333 to 10 pays 0; 0.3333 to 14 pays 0; 0.3333 to 15 pays 1 and ends");
  EXPECT_EQ(outcomes_of(world("CliffWalking-v1"), "25", 2), "1 to 36 pays -100");
  const WorldSpec taxi = world("Taxi-v4");
  EXPECT_EQ(taxi.model->starts().size(), 300);
  EXPECT_EQ(outcomes_of(taxi, "97", 5), "1 to 85 pays 20 and ends");
  EXPECT_EQ(outcomes_of(taxi, "97", 4), "");
  EXPECT_EQ(outcomes_of(taxi, "21", 2), "");
  EXPECT_EQ(outcomes_of(taxi, "21", 3), "1 to 1 pays -1");
}

TEST(BuiltIn, TakesTheWorldSettings) {
  EXPECT_NEAR(optimal_value(world("corridor", {.goal_reward = 10, .step_reward = -1})), 8, 1e-6);
  EXPECT_NEAR(optimal_value(world("grid", {.start = "0,2", .goal = "1,0"})), 81, 1e-6);
  const WorldSpec dry = world("FrozenLake-v1", {.start = "4", .slip = 0});
  EXPECT_NEAR(optimal_value(dry), std::pow(0.99, 4), 1e-6);
  EXPECT_TRUE(dry.traits.deterministic);
  EXPECT_FALSE(dry.traits.reward_threshold);
  EXPECT_EQ(starts_of(world("FrozenLake-v1", {.start = "1,0"})), "4 1");
}

template <class Episode>
auto state_after(Episode episode, std::initializer_list<Action> actions) {
  Random unused;
  for (const Action action : actions) episode.step(action, unused);
  return episode.state;
}

TEST(ClassicControl, MovesAsGymnasiumDoes) {
  EXPECT_THAT(state_after(CartPole{{0.01, -0.02, 0.03, 0.04}}, {1, 1, 0, 1, 0, 0, 1, 1}),
              Pointwise(DoubleNear(1e-11),
                        {0.0378412734869, 0.368690760961, -0.00650998381671, -0.511124220529}));
  EXPECT_THAT(state_after(MountainCar{{-0.5, 0}}, {2, 2, 2, 2, 2, 1, 0, 0}),
              Pointwise(DoubleNear(1e-11), {-0.48059203393, 0.00111760492392}));
  EXPECT_THAT(
      state_after(Acrobot{{3, -2.5, 9, -20}}, {2, 0, 1}),
      Pointwise(DoubleNear(1e-9), {2.3318617216, -1.7280580903, 8.23383089121, -18.2335384023}));
  EXPECT_THAT(state_after(MountainCar{{-1.19, -0.07}}, {0}), testing::ElementsAre(-1.2, 0));
}

TEST(ClassicControl, EndsAtItsLimits) {
  Random unused;
  EXPECT_FALSE((CartPole{{2.39, 0, 0.2, 0}}.step(0, unused).terminated));
  EXPECT_TRUE((CartPole{{2.39, 1, 0, 0}}.step(0, unused).terminated));
  EXPECT_TRUE((CartPole{{0, 0, -0.2, -0.5}}.step(0, unused).terminated));
  EXPECT_FALSE((MountainCar{{0.48, 0.01}}.step(2, unused).terminated));
  EXPECT_TRUE((MountainCar{{0.495, 0.01}}.step(2, unused).terminated));
  EXPECT_EQ((Acrobot{{0, 0, 0, 0}}.step(1, unused).reward), -1);
  const Paid raised = Acrobot{{3.1, 0, 0, 0}}.step(1, unused);
  EXPECT_TRUE(raised.terminated);
  EXPECT_EQ(raised.reward, 0);
}

/// Calls `ended(first state, last reward)` for each of many episodes.
void play(const WorldSpec& spec, int episodes, auto policy, auto ended) {
  const auto lane = spec.open(1, 1);
  Outcomes outcomes(spec.spaces, 1);
  for (int episode = 0; episode < episodes; ++episode) {
    lane->reset(0, outcomes.next);
    const State first = outcomes.next.states[0];
    do {
      const Action action = policy(outcomes.next.states[0]);
      lane->step({&action, 1}, outcomes);
    } while (outcomes.ends[0] == End::none);
    ended(first, outcomes.rewards[0]);
  }
}

TEST(Blackjack, PaysAsGymnasiumDoes) {
  constexpr int games = 50'000;
  std::map<float, double> shares;
  const auto stick_on_17 = [](State state) { return state / 22 < 17 ? 1 : 0; };
  play(world("Blackjack-v1"), games, stick_on_17, [&](State first, float reward) {
    shares[reward] += 1.0 / games;
    // Only the dealer's own natural, which needs an ace or a ten to show, draws with a natural.
    const State shown = first / 2 % 11;
    if (first / 22 == 21) {
      ASSERT_GE(reward, shown == 1 || shown == 10 ? 0 : 1);
    }
  });
  // From 150,000 games in Gymnasium.
  EXPECT_NEAR(shares[1], 0.411, 0.008);
  EXPECT_NEAR(shares[0], 0.102, 0.005);
  EXPECT_NEAR(shares[-1], 0.487, 0.008);
}

TEST(MaxBias, GamblesLoseATenthWithUnitSpread) {
  constexpr int episodes = 20'000;
  double mean = 0;
  double square = 0;
  const auto gamble = [](State state) { return state == 0 ? 0 : 5; };
  play(world("max-bias"), episodes, gamble, [&](State, float reward) {
    mean += reward / episodes;
    square += reward * reward / episodes;
  });
  EXPECT_NEAR(mean, -0.1, 0.03);
  EXPECT_NEAR(square - mean * mean, 1, 0.04);
  play(
      world("max-bias"), 1, [](State) { return 1; },
      [](State, float reward) { EXPECT_EQ(reward, 0); });
}

}  // namespace
}  // namespace qlearn::worlds
