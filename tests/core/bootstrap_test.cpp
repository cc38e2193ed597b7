#include "core/bootstrap.hpp"

#include <cmath>

#include <gtest/gtest.h>

namespace qlearn {
namespace {

TEST(InterquartileMean, DropsAQuarterFromEachEnd) {
  EXPECT_EQ(interquartile_mean({1000, 2, -50, 3, 7}), 4);
  EXPECT_EQ(interquartile_mean({8, 7, 6, 5, 4, 3, -9, 99}), 5.5);
  EXPECT_EQ(interquartile_mean({1, 2, 9}), 4);
}

TEST(BootstrapInterval, OfTwoSamplesSpansThemAndOfOneEverything) {
  const Interval two = bootstrap_interval(std::vector{3.0, 1.0});
  EXPECT_EQ(two.low, 1);
  EXPECT_EQ(two.high, 3);
  EXPECT_EQ(bootstrap_interval(std::vector{3.0}).high, HUGE_VAL);
}

}  // namespace
}  // namespace qlearn
