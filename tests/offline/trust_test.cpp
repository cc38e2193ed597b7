#include <cmath>

#include "core/statistics.hpp"
#include "offline/logs.hpp"
#include "plan/plan.hpp"
#include "support/random_model.hpp"

namespace qlearn::offline {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::FloatNear;
using testing::IsEmpty;

constexpr float not_logged = -INFINITY;

TEST(FittedTable, ChoosesAmongLoggedActionsOnly) {
  const Fitted fitted = fit_text("s,a,r,sp,done\nA,left,-1,B,0\nB,right,-4,G,1\n");
  EXPECT_THAT(q_of(fitted, "A"), ElementsAre(-3, not_logged));
  EXPECT_EQ(action_in(fitted, "B"), "right");
}

TEST(FittedTable, CanBeGuardedAgainstALuckyRareAction) {
  const std::string csv = "s,a,r\nA,rare,3\n" + repeated("A,usual,0\nA,usual,4\n", 4);
  EXPECT_EQ(action_in(fit_text(csv), "A"), "rare");
  EXPECT_THAT(q_of(fit_text(csv, {.min_count = 2}), "A"), ElementsAre(not_logged, 2));
  const double spread = 73.0 / 9 - 19.0 * 19 / 81;
  EXPECT_THAT(q_of(fit_text(csv, {.pessimism = 1}), "A"),
              ElementsAre(FloatNear(3 - std::sqrt(spread), 1e-5F),
                          FloatNear(2 - std::sqrt(32 + spread) / 8, 1e-5F)));
  EXPECT_THAT([&] { fit_text(csv, {.min_count = 9}); }, is_refused_with("min_count"));
}

TEST(Fit, RefusesSettingsThatItDoesNotUse) {
  const char* table = "s,a,r\nA,go,1\n";
  EXPECT_THAT([&] { fit_text(table, {.epsilon = 0.1}); },
              is_refused_with("fit does not use epsilon"));
  EXPECT_THAT([&] { fit_text(table, {.cql = 1}); }, is_refused_with("table", "cql"));
  EXPECT_THAT([&] { fit_text("s,a,r\n0.5,go,1\n", {.min_count = 2}); },
              is_refused_with("network", "min_count"));
  EXPECT_THAT([] { train("corridor", {.min_count = 2}); }, is_refused_with("train does not use"));
}

/// Episodes of random play. Every action of the model is allowed.
std::string drawn_from(const Model& model, int episodes, Random& random) {
  const auto draw = [&](auto choices) {
    double left = random.uniform();
    for (const auto& choice : choices) {
      left -= choice.probability;
      if (left < 0) return choice;
    }
    return choices.back();
  };
  std::string csv = "s,a,r,sp,terminated,propensity\n";
  for (int episode = 0; episode < episodes; ++episode) {
    for (Model::Outcome last{.next = draw(model.starts()).state}; !last.terminated;) {
      const std::uint32_t state = last.next;
      const auto action = static_cast<Action>(random.below(model.actions()));
      last = draw(model.outcomes(state, action));
      csv += fmt::format("{},{},{},{},{},{}\n", state, action, last.reward, last.next,
                         last.terminated, 1.0 / model.actions());
    }
  }
  return csv;
}

TEST(Estimate, HoldsTheTrueValueAndIsNoWiderThanItNeeds) {
  constexpr int trials = 100;
  const Model model =
      random_model(1, {.states = 6, .actions = 2, .forbidden = 0, .termination = 0.2});
  Random random(2);
  int held = 0, held_by_sampling = 0;
  Mean means, widths;
  for (int trial = 0; trial < trials; ++trial) {
    const Fitted fitted = fit({"log", drawn_from(model, 400, random)}, {.gamma = 0.9});
    std::vector<Action> policy(model.states());
    for (State state = 0; state + 1 < model.states(); ++state)
      policy[state] = fitted.run.policy->act(state);
    const double truth = plan::policy_value(model, 0.9, policy);
    const auto holds = [&](const Estimate& e) {
      return e.low && *e.low <= truth && truth <= *e.high;
    };
    const Estimate& estimate = fitted.assessment.estimate;
    held += holds(estimate) ? 1 : 0;
    held_by_sampling +=
        holds(*fitted.assessment.importance) || !fitted.assessment.importance->low ? 1 : 0;
    means.add(estimate.mean.value());
    widths.add(estimate.high.value() - estimate.low.value());
  }
  EXPECT_GE(held, 90);
  EXPECT_GE(held_by_sampling, 90);
  EXPECT_LT(widths.value(), 2 * 3.92 * means.standard_error() * std::sqrt(trials));
}

TEST(Estimate, GivesNoCreditForLuck) {
  // All actions are worth 0, and the best-looking of 20 seems to be worth about 0.2.
  Random random(3);
  Mean fair, flattering;
  for (int trial = 0; trial < 30; ++trial) {
    std::string csv = "s,a,r\n";
    for (int i = 0; i < 600; ++i) csv += fmt::format("A,{},{}\n", i % 20, random.uniform(-1, 1));
    const Fitted fitted = fit({"log", csv});
    fair.add(fitted.assessment.estimate.mean.value());
    flattering.add(std::ranges::max(q_of(fitted, "A")));
  }
  EXPECT_GT(flattering.value(), 0.15);
  EXPECT_NEAR(fair.value(), 0, 0.06);
}

TEST(Estimate, HoldsTheTrueValueWhereActionsTie) {
  Random random(4);
  int held = 0;
  for (int trial = 0; trial < 100; ++trial) {
    std::string csv = "s,a,r\n";
    for (int i = 0; i < 200; ++i) csv += fmt::format("A,{},{}\n", i % 4, random.uniform(-1, 1));
    const Estimate estimate = fit({"log", csv}).assessment.estimate;
    held += estimate.low.value() <= 0 && 0 <= estimate.high.value() ? 1 : 0;
  }
  EXPECT_GE(held, 92);
}

TEST(Estimate, HasNoIntervalWhereTheDataCannotSupportOne) {
  const Assessment lucky =
      fit_text("s,a,r,done\nA,rare,9,1\n" + repeated("A,usual,1,1\n", 50)).assessment;
  EXPECT_EQ(lucky.estimate.low, std::nullopt);
  EXPECT_THAT(warning_codes(lucky), ElementsAre("poor-coverage"));

  const Assessment few =
      fit_text("s,a,r,done\n" + repeated("A,left,1,1\nA,right,2,1\n", 9)).assessment;
  EXPECT_EQ(few.estimate.low, std::nullopt);
  EXPECT_THAT(warning_codes(few), ElementsAre("few-episodes"));

  const Assessment one_way = fit_text("s,a,r,done\n" + repeated("A,usual,1,1\n", 50)).assessment;
  EXPECT_DOUBLE_EQ(one_way.estimate.low.value(), 1);
  EXPECT_THAT(warning_codes(one_way), ElementsAre("poor-coverage"));
}

TEST(Estimate, OfANetworkLooksAsFarAheadAsGammaOrSaysThatItDoesNot) {
  // Every step pays 1 for ever, which is worth 10.
  std::string csv = "s,a,r,sp,terminated,truncated\n";
  for (int i = 0; i < 100; ++i) csv += fmt::format("{}.5,go,1,{}.5,0,1\n", i % 2, 1 - i % 2);
  const Settings small{.gamma = 0.9, .hidden = {{8}}, .batch_size = 4, .learning_rate = 0.01};
  const Assessment enough = fit({"log", csv}, overlay(small, {.steps = 2000})).assessment;
  EXPECT_NEAR(enough.estimate.mean.value(), 10, 0.2);
  EXPECT_NE(enough.estimate.low, std::nullopt);

  const Assessment hasty = fit({"log", csv}, overlay(small, {.steps = 200})).assessment;
  EXPECT_EQ(hasty.estimate.low, std::nullopt);
  EXPECT_THAT(warning_codes(hasty), Contains("few-updates"));
}

TEST(Estimate, OfAGivenPolicyFollowsItsActionsAndNotTheBest) {
  const Fitted fitted = fit_text("s,a,r,sp,done\nA,on,0,B,0\nB,left,4,G,1\nA,off,1,G,1\n");
  const std::string other = "episode,s,a,r,probability\n" + [] {
    std::string rows;
    for (int i = 0; i < 10; ++i) {
      rows += fmt::format(
          "a{0},A,on,1,0.5\na{0},B,left,2,0.5\nb{0},A,on,1,0.5\nb{0},B,left,10,0.25\n"
          "c{0},A,off,50,0.5\n",
          i);
    }
    return rows;
  }();
  const Assessment assessment = assess(fitted.run, {"other", other});
  EXPECT_DOUBLE_EQ(assessment.estimate.mean.value(), 1 + 0.5 * 6);
  // Returns of 2 and 6, with weights of 4 and 8.
  EXPECT_NEAR(assessment.importance->mean.value(), (4 * 2 + 8 * 6) / 12.0, 1e-9);
  EXPECT_NEAR(assessment.effective_episodes, 120.0 * 120 / 800, 1e-9);
  EXPECT_NEAR(assessment.logged.mean.value(), (2 + 6 + 50) / 3.0, 1e-9);
  EXPECT_DOUBLE_EQ(assessment.coverage.agreement, 0.8);
  // Two rewards that differ by 8, each logged 10 times and weighed by gamma.
  EXPECT_NEAR(*assessment.estimate.high - 4, student_t_95(30) * 0.5 * 4 / std::sqrt(20), 1e-9);
  EXPECT_THAT(warning_codes(assessment), IsEmpty());

  const Assessment blind =
      assess(fitted.run, {"blind", "s,a,r,done\n" + repeated("A,off,1,1\n", 30)});
  EXPECT_EQ(blind.estimate.mean, std::nullopt);
  EXPECT_THAT(warning_codes(blind), Contains("poor-coverage"));
}

}  // namespace
}  // namespace qlearn::offline
