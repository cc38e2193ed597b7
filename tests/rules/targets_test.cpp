#include "rules/targets.hpp"

#include <gtest/gtest.h>

namespace qlearn::rules {
namespace {

TEST(Targets, AlphaOneLandsOnTheDiscountedBestNextValue) {
  EXPECT_FLOAT_EQ(move_towards(1e9, td_target(0, 0.9, best_value({50, 20}, {})), 1), 45);
}

TEST(Targets, SmallerAlphaMovesPartOfTheWay) {
  EXPECT_EQ(move_towards(10, 20, 0.25), 12.5);
}

TEST(Targets, OnlyTerminationDropsTheNextValue) {
  const auto target = [](bool terminated, bool truncated) {
    return td_target(1, discount(0.9, end_of(terminated, truncated)), 10);
  };
  EXPECT_FLOAT_EQ(target(false, false), 10);
  EXPECT_FLOAT_EQ(target(false, true), 10);
  EXPECT_EQ(target(true, false), 1);
  EXPECT_EQ(target(true, true), 1);
}

TEST(Targets, AnEndWithNoAllowedActionIsWorthItsReward) {
  EXPECT_EQ(td_target(7, 0, best_value({1, 2}, ActionSet(2))), 7);
}

TEST(Targets, MasksHoldInTheTarget) {
  EXPECT_EQ(td_target(0, 0.5, best_value({-5, -2, 9}, ActionSet(3, {0, 1}))), -1);
}

TEST(Targets, SeveralStepsFoldIntoOne) {
  const auto target = [](End end) {
    const Return both = Return().then(1, 0.5).then(2, discount(0.5, end));
    return td_target(both.reward, both.discount, 8);
  };
  EXPECT_EQ(target(End::truncated), 4);
  EXPECT_EQ(target(End::terminated), 2);
}

TEST(DoubleQ, ValuesThePickersActionWithTheOtherEstimate) {
  EXPECT_EQ(double_q_value({1, 2}, {10, 3}, {}), 3);
  EXPECT_EQ(best_value({10, 3}, {}), 10);
}

}  // namespace
}  // namespace qlearn::rules
