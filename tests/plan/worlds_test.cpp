#include <gtest/gtest.h>

#include "plan/plan.hpp"
#include "worlds/catalog.hpp"

namespace qlearn::plan {
namespace {

struct Known {
  const char* world;
  double gamma;
  double value;
};

TEST(Solve, GivesTheKnownOptimaAndPoliciesThatEarnThem) {
  for (const auto [name, gamma, value] : {Known{"corridor", 0.9, 90},
                                          {"grid", 0.9, (81 + 90 + 100 + 90 + 100) / 5.0},
                                          {"FrozenLake-v1", 0.99, 0.542026},
                                          {"FrozenLake-v1", 1, 14.0 / 17},
                                          {"FrozenLake8x8-v1", 0.99, 0.414640},
                                          {"FrozenLake8x8-v1", 1, 1},
                                          {"CliffWalking-v1", 0.99, -12.247898},
                                          {"CliffWalking-v1", 1, -13},
                                          {"CliffWalkingSlippery-v1", 0.99, -46.352672},
                                          {"Taxi-v4", 0.99, 6.327464},
                                          {"Taxi-v4", 1, 7.93}}) {
    SCOPED_TRACE(testing::Message() << name << " at gamma " << gamma);
    const WorldSpec world = worlds::find(name, {}).value();
    const Solution solution = solve(*world.model, world.spaces, gamma);
    EXPECT_NEAR(solution.start_value, value, 5e-7);
    EXPECT_NEAR(policy_value(*world.model, gamma, solution.policy), value, 5e-7);
    EXPECT_LT(solution.error_bound, 1e-7);
  }
}

}  // namespace
}  // namespace qlearn::plan
