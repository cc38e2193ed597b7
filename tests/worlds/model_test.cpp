#include <cmath>
#include <limits>
#include <vector>

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "qlearn/random.hpp"
#include "support/helpers.hpp"
#include "worlds/describe.hpp"
#include "worlds/model_builder.hpp"
#include "worlds/model_world.hpp"
#include "worlds/reach.hpp"

namespace qlearn::worlds {
namespace {

struct Row {
  std::uint32_t state;
  Action action;
  Model::Outcome outcome;
};

WorldSpec world_of(const std::vector<Row>& rows, const std::vector<Model::Start>& starts = {{0, 1}},
                   int actions = 2) {
  const Spaces spaces = Spaces::finite(4, actions);
  ModelBuilder builder;
  for (const Row& row : rows) builder.add(row.state, row.action, row.outcome);
  for (const Model::Start& start : starts) builder.add_start(start.state, start.probability);
  return from_model("test", spaces, {}, std::move(builder).build(spaces));
}

TEST(ModelBuilder, AddsUpRepeatsAndScalesAwayRounding) {
  const WorldSpec spec = world_of(
      {{0, 1, {0.333, 5, 0}}, {0, 1, {0.333, 1, 2}}, {0, 1, {0, 9, 3}}, {0, 1, {0.333, 5, 0}}});
  EXPECT_EQ(outcomes_of(spec, "0", 1), "0.6667 to 0 pays 5; 0.3333 to 2 pays 1 and ends");
  EXPECT_EQ(outcomes_of(spec, "0", 0), "");
}

TEST(ModelBuilder, KeepsOutcomesApartThatDifferInRewardOrEnd) {
  const WorldSpec spec = world_of(
      {{0, 0, {0.5, 1, 0, false}}, {0, 0, {0.25, 1, 0, true}}, {0, 0, {0.25, 2, 0, false}}});
  EXPECT_EQ(outcomes_of(spec, "0", 0),
            "0.5 to 0 pays 1; 0.25 to 0 pays 1 and ends; 0.25 to 0 pays 2");
}

TEST(ModelBuilder, NamesEachFault) {
  const auto refused = [](Model::Outcome outcome,
                          const std::vector<Model::Start>& starts = {{0, 1}}) {
    return [=] { world_of({{0, 1, outcome}}, starts); };
  };
  EXPECT_THAT(refused({0.99, 0, 1}), is_refused_with("state '0' and action '1'", "0.99"));
  EXPECT_THAT(refused({-1, 0, 1}), is_refused_with("state '0' and action '1'", "-1"));
  EXPECT_THAT(refused({1, std::nan(""), 1}), is_refused_with("reward nan"));
  EXPECT_THAT(refused({1, 0, 4}), is_refused_with("next state 4"));
  EXPECT_THAT(refused({1, 0, 1}, {{0, 0.5}}), is_refused_with("starts", "0.5"));
  EXPECT_THAT(refused({1, 0, 1}, {{1, 1}}), is_refused_with("start in '1'", "end"));
  EXPECT_THAT(refused({1, 0, 1}, {{9, 1}}), is_refused_with("state 9"));
}

RC_GTEST_PROP(ModelBuilder, IgnoresTheOrderOfOutcomes, (std::uint64_t seed)) {
  Random random(seed);
  std::vector<Row> rows;
  for (std::uint32_t pair = 0; pair < 8; ++pair) {
    if (pair > 0 && random.below(3) == 0) continue;
    for (const double probability : {0.125, 0.375, 0.5}) {
      const auto next = static_cast<std::uint32_t>(random.below(4));
      rows.push_back({pair / 2, static_cast<Action>(pair % 2), {probability, 1.0 * pair, next}});
    }
  }
  const std::string in_order = describe(world_of(rows));
  for (std::size_t i = 1; i < rows.size(); ++i) std::swap(rows[i], rows[random.below(i + 1)]);
  RC_ASSERT(describe(world_of(rows)) == in_order);
}

TEST(FromModel, ReadsTheTraitsFromTheModel) {
  const WorldSpec sure = world_of({{0, 0, {1, 2, 0}}, {0, 1, {1, -3, 0}}});
  EXPECT_TRUE(sure.traits.deterministic);
  EXPECT_FALSE(sure.spaces.masked);
  EXPECT_EQ(sure.traits.best_reward->going_on, 2);
  EXPECT_EQ(sure.traits.best_reward->last, -std::numeric_limits<double>::infinity());

  const WorldSpec chancy = world_of({{0, 0, {0.5, 2, 0}}, {0, 0, {0.5, 7, 1}}});
  EXPECT_FALSE(chancy.traits.deterministic);
  EXPECT_TRUE(chancy.spaces.masked);
  EXPECT_EQ(chancy.traits.best_reward->last, 7);
}

/// Within four standard errors.
void expect_share(int count, int draws, double probability) {
  EXPECT_NEAR(count, draws * probability, 4 * std::sqrt(draws * probability * (1 - probability)));
}

TEST(ModelWorld, DrawsOutcomesByTheirProbabilitiesAndEachLaneByItself) {
  constexpr int lanes = 20'002;
  // The first two are a few even shares; the last needs the alias method.
  for (const auto& chances :
       {std::vector{1.0 / 3, 2.0 / 3}, {0.8, 0.1, 0.1}, {0.03, 0.61, 0.29, 0.07}}) {
    std::vector<Row> rows;
    for (std::uint32_t next = 0; next < chances.size(); ++next) {
      rows.push_back({0, 0, {chances[next], 0, next}});
    }
    const WorldSpec spec = world_of(rows);
    const auto world = spec.open(lanes, 1);
    Outcomes outcomes(spec.spaces, lanes);
    for (int lane = 0; lane < lanes; ++lane) world->reset(lane, outcomes.next);
    world->step(std::vector<Action>(lanes), outcomes);

    const std::vector<State>& drawn = outcomes.next.states;
    for (State next = 0; next < chances.size(); ++next) {
      expect_share(static_cast<int>(std::ranges::count(drawn, next)), lanes, chances[next]);
    }
    int twins = 0;
    for (int lane = 0; lane < lanes; lane += 2) twins += drawn[lane] == 1 && drawn[lane + 1] == 1;
    expect_share(twins, lanes / 2, chances[1] * chances[1]);
  }
}

TEST(ModelWorld, DrawsStartsByTheirProbabilitiesWithTheirMasks) {
  const WorldSpec spec =
      world_of({{0, 3, {1, 0, 1}}, {1, 35, {1, 0, 0}}}, {{1, 0.1}, {0, 0.7}, {1, 0.2}}, 40);
  const auto world = spec.open(1, 1);
  Outcomes outcomes(spec.spaces, 1);
  int ones = 0;
  for (int i = 0; i < 5000; ++i) {
    world->reset(0, outcomes.next);
    const bool one = outcomes.next.states[0] == 1;
    ones += one ? 1 : 0;
    ASSERT_EQ(outcomes.next.mask(0).allows(35), one);
    world->step(std::vector<Action>{one ? 35 : 3}, outcomes);
    ASSERT_EQ(outcomes.next.mask(0).allows(35), !one);
  }
  expect_share(ones, 5000, 0.3);
}

TEST(LongestShortestWay, CountsFromTheFarthestStart) {
  const std::vector<Row> chain{{0, 0, {1, 0, 1}}, {1, 0, {1, 0, 2}}, {1, 1, {1, 0, 0}}};
  EXPECT_EQ(longest_shortest_way(*world_of(chain, {{1, 1}}).model), 1);
  EXPECT_EQ(longest_shortest_way(*world_of(chain, {{0, 0.5}, {1, 0.5}}).model), 2);
  EXPECT_EQ(longest_shortest_way(*world_of(chain).model, 3), std::nullopt);
  EXPECT_EQ(longest_shortest_way(*world_of({{0, 0, {1, 0, 0}}}).model), std::nullopt);
}

}  // namespace
}  // namespace qlearn::worlds
