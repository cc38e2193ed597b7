#include <array>

#include "support/helpers.hpp"
#include "support/runs.hpp"

namespace qlearn {
namespace {

using testing::Contains;
using testing::IsEmpty;
using testing::Not;

/// Five bets and then the end. What is seen is a die, and the clock too if `shows_clock`.
class FiveBets final : public Environment {
 public:
  FiveBets(bool as_numbers, bool shows_clock, End end)
      : as_numbers_(as_numbers), shows_clock_(shows_clock), end_(end) {}

  Spaces spaces() const override {
    return as_numbers_ ? Spaces::vector(2, 2) : Spaces::finite(36, 2);
  }
  void reset(Random& random) override { roll(0, random); }
  Step step(Action action, Random& random) override {
    roll(age_ + 1, random);
    return {action + random.uniform(), age_ == 5 && end_ == End::terminated, age_ == 5};
  }
  Observation observation() const override {
    return as_numbers_ ? Observation(seen_) : Observation(std::lround(6 * seen_[0] + seen_[1]));
  }

 private:
  void roll(int age, Random& random) {
    age_ = age;
    seen_ = {static_cast<float>(shows_clock_ ? age : 0), static_cast<float>(random.below(6))};
  }

  bool as_numbers_, shows_clock_;
  End end_;
  int age_ = 0;
  std::array<float, 2> seen_{};
};

std::vector<std::string> codes_of(std::string_view world, const Settings& settings) {
  return warning_codes(train(world, settings));
}

TEST(Diagnosis, AClockIsHiddenOnlyIfItTerminatesUnseen) {
  for (const bool as_numbers : {false, true}) {
    const auto codes = [&](bool shows_clock, End end) {
      const auto make = [=] { return std::make_unique<FiveBets>(as_numbers, shows_clock, end); };
      return warning_codes(train(make_world("bets", make), {.steps = 500, .envs = 2}));
    };
    EXPECT_THAT(codes(false, End::terminated), Contains("hidden-clock"));
    EXPECT_THAT(codes(true, End::terminated), Not(Contains("hidden-clock")));
    EXPECT_THAT(codes(false, End::truncated), Not(Contains("hidden-clock")));
  }
}

TEST(Diagnosis, NamesTooLittleExploring) {
  EXPECT_THAT(codes_of("FrozenLake-v1", {.steps = 50'000, .explore = Explore::greedy}),
              Contains("unexplored"));
  EXPECT_THAT(codes_of("FrozenLake-v1", {.steps = 50'000, .epsilon = 1e-6}),
              Contains("unexplored"));
  // Optimism explores, though it plays greedily.
  EXPECT_THAT(codes_of("CliffWalking-v1", {.explore = Explore::greedy}), IsEmpty());
}

TEST(Diagnosis, AlphaIsTooLargeOnlyWhereOutcomesVary) {
  EXPECT_THAT(codes_of("FrozenLake-v1", {.steps = 20'000, .alpha = 1}), Contains("noisy-alpha"));
  EXPECT_THAT(codes_of("FrozenLake-v1", {.steps = 20'000, .alpha = 1, .slip = 0}),
              Not(Contains("noisy-alpha")));
}

TEST(Diagnosis, NamesAGoalThatIsNoEndButNotATaskThatHasNone) {
  const std::string examples = QLEARN_SOURCE_DIR "/examples/worlds/";
  EXPECT_THAT(codes_of(examples + "endless.toml", {}), Contains("never-terminates"));
  for (const char* task : {"river.csv", "stock.csv"})
    EXPECT_THAT(codes_of(examples + task, {.steps = 20'000}), Not(Contains("never-terminates")));
}

TEST(Diagnosis, NamesRewardsThatTeachNothing) {
  EXPECT_THAT(codes_of("grid", {.goal_reward = 0}), Contains("no-reward"));
  EXPECT_THAT(codes_of("MountainCar-v0", {.steps = 500, .eval_episodes = 2}),
              Contains("no-reward"));
  EXPECT_THAT(codes_of("grid", {.goal_reward = -1, .step_reward = -1}), IsEmpty());
}

TEST(Diagnosis, NamesAPolicyThatExpectsTooMuch) {
  // First against the model's exact value, and then against played episodes.
  EXPECT_THAT(codes_of("FrozenLake-v1", {.steps = 1000, .initial_q = 10}),
              Contains("overestimate"));
  EXPECT_THAT(codes_of("Blackjack-v1", {.steps = 500, .initial_q = 10}), Contains("overestimate"));
}

TEST(Diagnosis, NamesValuesBeyondWhatTheRewardsAllow) {
  EXPECT_THAT(codes_of("CartPole-v1", {.steps = 1500,
                                       .eval_episodes = 2,
                                       .explore = Explore::random,
                                       .hidden = {{16, 16}},
                                       .learning_rate = 0.02,
                                       .target_every = 1,
                                       .warmup = 100,
                                       .double_q = false,
                                       .layer_norm = false}),
              Contains("diverged"));
}

TEST(Diagnosis, NamesARunThatStoppedTooSoon) {
  EXPECT_THAT(codes_of("Blackjack-v1", {.steps = 1000}), Contains("not-converged"));
  EXPECT_THAT(codes_of("CartPole-v1", {.steps = 100}), Contains("not-converged"));
}

TEST(Witness, SetsEachPredictionBesideWhatWasEarned) {
  // Greedy play takes two steps an episode, which earn 0.9 x 100. So the fifth ends at step 10.
  const Scratch scratch;
  train("corridor", {.out = scratch / "run"});
  const Trained run =
      train("corridor", {.steps = 10, .init_from = scratch / "run", .explore = Explore::greedy});
  EXPECT_THAT(run.records.metrics,
              testing::MatchesRegex(".*,predicted,earned\n10,5,10,100,2,0,[^,]*,,90,90\n"));
}

}  // namespace
}  // namespace qlearn
