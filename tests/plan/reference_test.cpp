#include <algorithm>
#include <cmath>

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "plan/layout.hpp"
#include "plan/models.hpp"
#include "qlearn/error.hpp"
#include "support/random_model.hpp"

namespace qlearn::plan {
namespace {

constexpr int few = 4;

/// The reward of a policy's first 2^32 steps from each of a few states, by repeated squaring. A sum
/// that is still moving is infinite.
std::array<double, few> long_run(const Model& model, double gamma, const Action* policy) {
  struct {
    long double reward[few], weight[few][few];
  } run{}, half{};
  for (int state = 0; state < few; ++state) {
    for (const auto& outcome : model.outcomes(state, policy[state])) {
      run.reward[state] += outcome.probability * outcome.reward;
      if (!outcome.terminated) run.weight[state][outcome.next] += gamma * outcome.probability;
    }
  }
  for (int doubling = 0; doubling < 32; ++doubling) {
    half = std::exchange(run, {});
    for (int from = 0; from < few; ++from) {
      run.reward[from] = half.reward[from];
      for (int via = 0; via < few; ++via) {
        run.reward[from] += half.weight[from][via] * half.reward[via];
        for (int to = 0; to < few; ++to) {
          run.weight[from][to] += half.weight[from][via] * half.weight[via][to];
        }
      }
    }
  }
  std::array<double, few> values{};
  for (int state = 0; state < few; ++state) {
    const double drift = run.reward[state] - half.reward[state];
    values[state] = std::abs(drift) > 1e-3 ? drift * infinity : run.reward[state];
  }
  return values;
}

bool near(double a, double b, double slack = 1e-9) {
  return a == b || (std::isfinite(b) && std::abs(a - b) <= slack * (1 + std::abs(b)));
}

RC_GTEST_PROP(Solve, MatchesTheBestOfAllPolicies, (std::uint64_t seed)) {
  const double gamma = *rc::gen::element(0.5, 0.99, 1.0, 1.0, 1.0);
  const Model model = random_model(seed, {.states = few,
                                          .ends = *rc::gen::element(0U, 1U),
                                          .actions = 2,
                                          .outcomes = *rc::gen::element(1, 2),
                                          .unpaid = *rc::gen::element(0.0, 0.5),
                                          .most_reward = *rc::gen::element(0.0, 0.3)});
  std::vector<double> best(few, -infinity);
  for (int bits = 0; bits < 1 << few; ++bits) {
    std::vector<Action> policy;
    for (int state = 0; state < few; ++state) {
      const Action action = (bits >> state) & 1;
      policy.push_back(model.allows(state, action) ? action : 1 - action);
    }
    const auto values = long_run(model, gamma, policy.data());
    std::ranges::transform(best, values, best.begin(), std::ranges::max);
    double start = 0;
    for (const auto [state, probability] : model.starts()) start += probability * values[state];
    if (!std::isnan(start)) RC_ASSERT(near(policy_value(model, gamma, policy), start));
  }

  if (!std::ranges::all_of(best, [](double value) { return std::isfinite(value); })) {
    RC_ASSERT_THROWS_AS(solved(model, gamma), InputError);
    return;
  }
  const Solution solution = solved(model, gamma);
  const auto earned = long_run(model, gamma, solution.policy.data());
  for (int state = 0; state < few; ++state) {
    RC_ASSERT(near(solution.values[state], best[state]));
    RC_ASSERT(near(earned[state], best[state]));
  }
}

/// The most that any value differs from the best of its Q values.
double bellman_residual(const Model& model, const Solution& solution) {
  double residual = 0;
  for (State state = 0; state < model.states(); ++state) {
    if (model.is_end(state)) continue;
    const auto q = std::span(solution.q).subspan(state * model.actions(), model.actions());
    residual = std::max(residual, std::abs(std::ranges::max(q) - solution.values[state]));
  }
  return residual;
}

// These models are too wide for elimination, so they are swept.
RC_GTEST_PROP(Solve, StaysWithinItsBound, (std::uint64_t seed)) {
  const double gamma = *rc::gen::element(0.9, 0.999, 1.0);
  const bool endless = gamma < 1 && *rc::gen::arbitrary<bool>();
  const Model model = random_model(seed, {.states = 100,
                                          .ends = endless ? 0U : 5U,
                                          .outcomes = *rc::gen::element(2, 3),
                                          .termination = 0,
                                          .unpaid = *rc::gen::element(0.0, 0.7),
                                          .most_reward = gamma < 1 ? 1.0 : 0.0});
  const Solution tight = solved(model, gamma, 0);
  const Solution loose = solved(model, gamma, 1e-3);
  double largest = 0;
  double error = 0;
  for (State state = 0; state < model.states(); ++state) {
    largest = std::max(largest, std::abs(tight.values[state]));
    error = std::max(error, std::abs(loose.values[state] - tight.values[state]));
  }
  RC_ASSERT(bellman_residual(model, tight) <= 1e-12 * largest);
  RC_ASSERT(error <= loose.error_bound + tight.error_bound);
  RC_ASSERT(loose.error_bound <= 1.01e-3 * largest);
  RC_ASSERT(near(policy_value(model, gamma, tight.policy), tight.start_value));
}

TEST(Solve, MeetsItsToleranceWhenValuesLieFarAboveTheWorstCase) {
  // A fine that any good policy avoids puts the lowest possible value at -1e12.
  const Model plain = random_model(1, {.states = 200, .ends = 0, .termination = 0});
  std::vector<Move> moves{{0, 3, 1, -1e9}};
  for (std::uint32_t state = 0; state < plain.states(); ++state) {
    for (Action action = 0; action < plain.actions(); ++action) {
      for (const auto& outcome : plain.outcomes(state, action)) {
        moves.push_back({state, action, outcome.next, outcome.reward, outcome.probability});
      }
    }
  }
  const Solution fined = solved(model_of(moves), 0.999);
  EXPECT_LT(fined.error_bound, 1e-6);
  EXPECT_NEAR(fined.values[0], solved(plain, 0.999, 0).values[0], 1e-6);
}

/// Adds `height[next] - height[state]` to each reward, which at gamma 1 changes no policy's rank.
Model shaped(const Model& model, const std::vector<double>& height) {
  std::vector<std::uint32_t> first{0};
  std::vector<Model::Outcome> outcomes;
  for (State state = 0; state < model.states(); ++state) {
    for (Action action = 0; action < model.actions(); ++action) {
      for (Model::Outcome outcome : model.outcomes(state, action)) {
        outcome.reward += (outcome.terminated ? 0 : height[outcome.next]) - height[state];
        outcomes.push_back(outcome);
      }
      first.push_back(outcomes.size());
    }
  }
  return {model.actions(), first, outcomes, {{0, 1}}};
}

RC_GTEST_PROP(Solve, ShapedRewardsThatCancelRoundEveryLoopDoNotPayForEver, (std::uint64_t seed)) {
  const int side = *rc::gen::inRange(2, 16);
  const Model model = grid_of({side, side, *rc::gen::element(0.0, 0.2, 2.0 / 3), 0, 10});
  Random random(seed);
  std::vector<double> height(model.states());
  for (double& value : height) value = random.uniform(-1, 1);
  const Model hilly = shaped(model, height);
  const Solution solution = solved(hilly, 1);
  RC_ASSERT(near(solution.start_value, 10 - height[0]));
  RC_ASSERT(near(policy_value(hilly, 1, solution.policy), solution.start_value));
}

TEST(Solve, KeepsTheDigitsOfATinyValueOnASlipperyGrid) {
  const Model model = grid_of({70, 70, 0.2, 0, 1});
  const Solution solution = solved(model, 0.5);
  EXPECT_LT(solution.start_value, 1e-40);
  EXPECT_NEAR(policy_value(model, 0.5, solution.policy) / solution.start_value, 1, 1e-6);
}

TEST(Solve, ASlipperyGridsPolicyEarnsItsValue) {
  for (const double gamma : {0.99, 1.0}) {
    for (const double step_reward : {0.0, -1.0}) {
      const Model model = grid_of({40, 40, 2.0 / 3, step_reward, 1});
      const Solution solution = solved(model, gamma);
      EXPECT_LT(bellman_residual(model, solution), 1e-8);
      EXPECT_NEAR(policy_value(model, gamma, solution.policy), solution.start_value, 1e-6);
    }
  }
}

}  // namespace
}  // namespace qlearn::plan
