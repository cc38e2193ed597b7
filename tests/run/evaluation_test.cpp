#include "run/evaluation.hpp"

#include "core/statistics.hpp"
#include "support/helpers.hpp"

namespace qlearn::run {
namespace {

/// Always takes action 0.
class Stubborn final : public Policy {
 public:
  const Spaces& spaces() const override { return spaces_; }
  Action act(Observation /*observation*/, Mask /*allowed*/) const override { return 0; }
  void q_values(Observation /*observation*/, std::span<float> q) const override { q[0] = 7; }

 private:
  Spaces spaces_ = Spaces::finite(100, 1);
};

/// Pays 1 a step, and ends each lane's episodes at that lane's own length.
class Countdown final : public World {
 public:
  explicit Countdown(std::vector<State> lengths)
      : lengths_(std::move(lengths)), ages_(lengths_.size()) {}

  void reset(int lane, Observations& observations) override {
    observations.states[lane] = ages_[lane] = 0;
  }

  void step(std::span<const Action> /*actions*/, Outcomes& outcomes) override {
    for (std::size_t lane = 0; lane < ages_.size(); ++lane) {
      outcomes.next.states[lane] = ++ages_[lane] % 100;
      outcomes.rewards[lane] = 1;
      outcomes.ends[lane] = end_of(ages_[lane] == lengths_[lane], false);
    }
  }

 private:
  std::vector<State> lengths_, ages_;
};

WorldSpec countdown(const std::vector<State>& lengths, Traits traits = {}) {
  return {.spaces = Stubborn().spaces(),
          .traits = traits,
          .open = [=](int, std::uint64_t) { return std::make_unique<Countdown>(lengths); },
          .fixed_lanes = static_cast<int>(lengths.size())};
}

TEST(Evaluation, PlaysASetCountInEachLaneSoShortEpisodesAreNotFavoured) {
  const Score score = play(Stubborn(), countdown({1, 9}), 4, 0);
  EXPECT_EQ(score.mean, 5);
  EXPECT_EQ(score.length, 5);
  EXPECT_EQ(score.value, 7);
  EXPECT_NEAR(score.high, 5 + 3.182 * std::sqrt(64.0 / 3 / 4), 1e-3);
}

TEST(Evaluation, AMeanShowsNoRoundingNoise) {
  Mean wins, tenths;
  for (int i = 0; i < 100; ++i) {
    wins.add(i % 10 == 3 ? 0 : 1);
    tenths.add(0.1);
  }
  EXPECT_EQ(wins.value(), 0.9);
  EXPECT_EQ(tenths.value(), 0.1);
}

TEST(Evaluation, AppliesTheTimeLimitToEachLaneApart) {
  const Score score = play(Stubborn(), countdown({3, 50}, {.time_limit = 5}), 20, 0);
  EXPECT_EQ(score.mean, 4);
  EXPECT_EQ(score.cut, 0);
}

TEST(Evaluation, CutsAPolicyThatLoopsAndSaysSo) {
  for (const bool deterministic : {false, true}) {
    EXPECT_EQ(play(Stubborn(), countdown({0}, {.deterministic = deterministic}), 3, 0).cut, 3);
  }
}

TEST(Evaluation, UsesStudentsT) {
  EXPECT_NEAR(student_t_95(6), 2.5706, 1e-3);
  EXPECT_NEAR(student_t_95(100), 1.9842, 1e-4);
}

}  // namespace
}  // namespace qlearn::run
