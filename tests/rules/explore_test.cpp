#include "rules/explore.hpp"

#include <array>
#include <numbers>

#include <gmock/gmock.h>

#include "qlearn/random.hpp"

namespace qlearn::rules {
namespace {

template <class Choose>
std::array<double, 3> shares(Choose choose) {
  constexpr int draws = 40'000;
  Random random(1);
  std::array<double, 3> share{};
  for (int i = 0; i < draws; ++i) share.at(choose(Draw::from(random.bits()))) += 1.0 / draws;
  return share;
}

auto are_near(double a, double b, double c) {
  return testing::Pointwise(testing::DoubleNear(0.01), std::array{a, b, c});
}

TEST(BestAction, AMaskIsNotALargeNegativeNumber) {
  EXPECT_EQ(best_action({-2e30, -1e30, 0}, ActionSet(3, {0, 1})), 1);
  EXPECT_EQ(epsilon_greedy({-2e30, -1e30, 0}, ActionSet(3, {0, 1}), 0, {0.5, 0.9}), 1);
}

TEST(EpsilonGreedy, BreaksTiesAtRandom) {
  EXPECT_THAT(shares([](Draw draw) { return epsilon_greedy({5, 1, 5}, {}, 0, draw); }),
              are_near(0.5, 0, 0.5));
}

TEST(EpsilonGreedy, SpreadsEpsilonOverTheAllowedActions) {
  const ActionSet allowed(3, {0, 1});
  EXPECT_THAT(shares([&](Draw draw) { return epsilon_greedy({1, 2, 3}, allowed, 0.2, draw); }),
              are_near(0.1, 0.9, 0));
  EXPECT_FLOAT_EQ(epsilon_greedy_value({1, 2, 3}, allowed, 0.2), 1.9);
}

TEST(EpsilonGreedy, StaysAllowedWhenValuesAreNaN) {
  EXPECT_EQ(epsilon_greedy({NAN, NAN, NAN}, ActionSet(3, {2}), 0, {0.5, 0.5}), 2);
}

TEST(Boltzmann, DoesNotOverflow) {
  const std::vector q{1000.F, 1001.F};
  const Boltzmann choice({q}, {}, std::numbers::e);
  EXPECT_NEAR(choice.chance(0), 0.268941, 1e-6);
  EXPECT_NEAR(choice.chance(1), 0.731059, 1e-6);
  EXPECT_FLOAT_EQ(choice.value(), 1000.731059);
}

TEST(Boltzmann, PicksInProportionToKToTheQ) {
  const ActionSet allowed(3, {0, 2});
  EXPECT_THAT(shares([&](Draw draw) { return Boltzmann({0, 9, 2}, allowed, 2).pick(draw); }),
              are_near(0.2, 0, 0.8));
}

TEST(Ucb, TriesTheUntriedFirst) {
  EXPECT_EQ(ucb_bonus(10, 0), INFINITY);
  EXPECT_FLOAT_EQ(ucb_bonus(std::exp(4.F), 2), 2);
}

}  // namespace
}  // namespace qlearn::rules
