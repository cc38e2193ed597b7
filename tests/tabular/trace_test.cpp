#include "tabular/trace.hpp"

#include "support/helpers.hpp"
#include "support/runs.hpp"

namespace qlearn::tabular {
namespace {

TEST(Trace, ShowsAlphaAndTheErrorOnlyWhereAlphaIsNotOne) {
  Trace trace(3);
  trace.add({0, 0, {0, 0.9F, 100}, 1, 90});
  trace.add({0, -4, {-1, 0.9F, -10}, 0.5, -7});
  trace.add({0, 0, {100, 0, 55}, 1, 100, 2});
  EXPECT_FALSE(trace.has_room());
  EXPECT_THAT(trace.lines(0.9F, [](std::size_t /*cell*/) { return "A, right"; }),
              testing::ElementsAre(
                  "Q(A, right) ← 0 + 0.9 × 100 = 90",
                  "Q(A, right) ← -4 + 0.5 × (-1 + 0.9 × (-10) − (-4)) = -7  [α 0.5, TD error -6]",
                  "Q2(A, right) ← 100 + 0.9 × 0 = 100"));
}

TEST(Trace, ChangesNothingThatIsLearnedAndSurvivesAResume) {
  for (const Algo algo : {Algo::q, Algo::double_q, Algo::sarsa, Algo::expected_sarsa}) {
    const Scratch scratch;
    const Trained traced = train("FrozenLake-v1", {.algo = algo, .steps = 500, .trace = 400});
    EXPECT_EQ(traced.result->trace.size(), 400);
    EXPECT_TRUE(tensors_of(traced) ==
                tensors_of(train("FrozenLake-v1", {.algo = algo, .steps = 500, .envs = 1})));
    train("FrozenLake-v1", {.algo = algo, .steps = 100, .out = scratch / "run", .trace = 400});
    EXPECT_EQ(train("", {.steps = 500, .out = scratch / "run", .resume = true}).result->trace,
              traced.result->trace);
  }
}

}  // namespace
}  // namespace qlearn::tabular
