#include "rules/targets.hpp"

#include <cmath>

#include <gtest/gtest.h>

#include "rules/losses.hpp"
#include "rules/munchausen.hpp"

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

TEST(LambdaReturn, BlendsTheOneStepTargetWithWhatFollowed) {
  // The reward is 1, the best next value 4, and the next step went on to a return of 12.
  EXPECT_EQ(lambda_return(3, 1, 0.5, 12, 0), 3);
  EXPECT_EQ(lambda_return(3, 1, 0.5, 12, 0.25), 4);
  EXPECT_EQ(lambda_return(3, 1, 0.5, 12, 1), 7);
}

TEST(HuberLoss, PullsNoHarderBeyondAnErrorOfOne) {
  EXPECT_EQ(loss_slope(Loss::huber, 0.25), 0.5);
  EXPECT_EQ(loss_slope(Loss::huber, -7), -2);
  EXPECT_EQ(loss_slope(Loss::squared, -7), -14);
}

TEST(Munchausen, PaysTheLogarithmOfTheActionsChanceDownToAFloor) {
  const Munchausen rule{.temperature = 2, .share = 0.5, .lowest = -3};
  const float gap = 2 * std::log(3.0F);  // The chances are 1/4 and 3/4.
  EXPECT_FLOAT_EQ(rule.bonus({0, gap, 99}, ActionSet(3, {0, 1}), 0), std::log(0.25F));
  EXPECT_EQ(rule.bonus({0, 1e30}, {}, 0), -1.5);
  EXPECT_EQ(rule.bonus({0, 1e30}, {}, 1), 0);
}

TEST(Munchausen, ValuesAStateByItsSoftMaximum) {
  const Munchausen rule{.temperature = 2};
  const float gap = 2 * std::log(3.0F);
  EXPECT_FLOAT_EQ(rule.soft_value({0, gap, 99}, {0, gap, 99}, ActionSet(3, {0, 1})),
                  2 * std::log(1.0F + 3));
  EXPECT_EQ(rule.soft_value({0, 1e30}, {10, 3}, {}), 3);  // As for Double Q-learning.
}

}  // namespace
}  // namespace qlearn::rules
