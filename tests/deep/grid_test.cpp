#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "deep/deep.hpp"
#include "worlds/catalog.hpp"

namespace qlearn::deep {
namespace {

std::shared_ptr<const Policy> learn_in(const WorldSpec& spec, const Settings& given, int steps) {
  const auto learner =
      make_learner(spec.spaces, choose_settings(given, spec.spaces, spec.traits), 1);
  const auto world = spec.open(1, 0);
  Observations now(spec.spaces, 1);
  Outcomes outcomes(spec.spaces, 1);
  std::vector<Action> actions(1);
  world->reset(0, now);
  for (int step = 0; step < steps; ++step) {
    learner->act(now, {0, 1}, actions);
    world->step(actions, outcomes);
    learner->observe({now, actions, outcomes}, {0, 1});
    now.set(0, outcomes.next[0], outcomes.next.mask(0));
    if (outcomes.ends[0] != End::none) world->reset(0, now);
  }
  return learner->policy();
}

TEST(Dqn, LearnsTheGridsBestValuesFromRandomPlay) {
  const WorldSpec grid = *worlds::find("grid", {});
  const auto policy =
      learn_in(grid, {.algo = Algo::dqn, .gamma = 0.9, .explore = Explore::random}, 16'000);

  const std::map<std::string, std::map<std::string, float>> by_hand{
      {"0,0", {{"right", 90}, {"down", 72.9}}},
      {"0,1", {{"right", 100}, {"left", 81}, {"down", 81}}},
      {"1,0", {{"up", 81}, {"right", 81}}},
      {"1,1", {{"up", 90}, {"right", 90}, {"left", 72.9}}},
      {"1,2", {{"up", 100}, {"left", 81}}}};
  std::vector<float> q(4);
  for (const auto& [state, moves] : by_hand) {
    policy->q_values(*grid.spaces.find_state(state), q);
    for (const auto& [move, value] : moves) {
      const auto& labels = grid.spaces.action_labels;
      EXPECT_NEAR(q[std::ranges::find(labels, move) - labels.begin()], value, 0.02 * value)
          << state << " " << move;
    }
  }
}

}  // namespace
}  // namespace qlearn::deep
