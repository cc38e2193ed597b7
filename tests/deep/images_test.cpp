
#include <rapidcheck.h>

#include "deep/backdrop.hpp"
#include "deep/deep.hpp"
#include "deep/plain_network.hpp"
#include "deep/replay.hpp"
#include "support/helpers.hpp"
#include "support/runs.hpp"

namespace qlearn::deep {
namespace {

using Pixels = std::vector<std::uint8_t>;

/// A 3x3 frame for each of these bytes.
Pixels stack_of(const Pixels& frames) {
  Pixels pixels;
  for (const std::uint8_t frame : frames) pixels.insert(pixels.end(), 9, frame);
  return pixels;
}

Pixels frames_at(const nn::Sample& sample, int i, std::size_t offset) {
  Pixels frames;
  for (const nn::FrameId id : std::span(sample.layout.frames_of(sample[i], offset), 3)) {
    frames.push_back(static_cast<std::uint8_t>(sample.frames[id * 9 + 8]));
  }
  return frames;
}

TEST(Frames, ComeBackAsTheyWentInAtEveryStartAndSeam) {
  const Spaces spaces = Spaces::pixels({3, 3, 3, 3}, 200);
  EXPECT_TRUE(rc::check([&](std::uint64_t seed) {
    Random random(seed);
    Replay replay(spaces, 1 + random.below(12), random,
                  {.torso = nn::Torso(*spaces.image, Cnn::small)});
    if (seed % 2 == 0) replay.prioritize(8);
    std::vector<std::pair<Pixels, Pixels>> shown;
    Pixels lanes[2];
    for (Action step = 0; step < 40; ++step) {
      Pixels& now = lanes[random.below(2)];
      const auto frame = [&] { return static_cast<std::uint8_t>(random.below(30)); };
      if (now.empty() || random.below(4) == 0) now = {0, 0, frame()};
      const Pixels next{now[1], now[2], frame()};
      replay.add(stack_of(now), {step}, stack_of(next), {});
      shown.emplace_back(std::exchange(now, next), next);
    }
    std::vector<std::uint32_t> picks(8);
    const nn::Sample sample = replay.sample(picks);
    for (int i = 0; i < sample.size(); ++i) {
      const Action step = sample.layout.step_of(sample[i]).action;
      RC_ASSERT(step + replay.size() >= 40U);
      RC_ASSERT(frames_at(sample, i, sample.layout.from) == shown[step].first);
      RC_ASSERT(frames_at(sample, i, sample.layout.next) == shown[step].second);
    }
  }));
}

TEST(Frames, AnAtariStepCostsOneFrame) {
  const Spaces spaces = Spaces::pixels({4, 84, 84, 4}, 6);
  Replay replay(spaces, 200, Random(), {.torso = nn::Torso(*spaces.image, Cnn::nature)});
  Pixels now(spaces.image->bytes()), next = now;
  for (int step = 1; step <= 250; ++step, now = next) {
    *std::shift_left(next.begin(), next.end(), 84 * 84) = step;
    replay.add(now, {}, next, {});
  }
  Archive saved;
  replay.keep(saved);
  std::size_t bytes = 0;
  for (const auto& [name, entry] : saved.entries()) bytes += entry.size();
  EXPECT_GE(replay.size(), 196);
  EXPECT_LT(bytes, 7200 * (replay.size() + 4));
}

TEST(Backdrop, TakesAPixelsUsualValueOverItsMean) {
  const Spaces spaces = Spaces::pixels({1, 1, 1}, 1);
  Encoder encoder(spaces);
  Backdrop backdrop(spaces);
  for (const std::uint8_t pixel : {200, 10, 10, 90, 10, 10, 10, 200})
    backdrop.add(Pixels{pixel}, encoder);
  EXPECT_THAT(encoder.background, testing::ElementsAre(10));
}

TEST(Backdrop, StaysZeroThroughTheNatureCnnAsItLearns) {
  for (const bool normalize : {true, false}) {
    const Spaces spaces = Spaces::pixels({1, 36, 36}, 2);
    Agent agent(
        spaces,
        {.hidden = {{8}}, .batch_size = 2, .train_every = 0, .n_step = 1, .normalize = normalize});
    Pixels blank(spaces.image->bytes()), ball = blank;
    ball[700] = 255;
    for (int step = 0; step < 4; ++step)
      agent.observe({step == 2 ? ball : blank, 0, 1, blank, true});
    agent.learn(20);
    const PlainNetwork learned(dynamic_cast<const StoredPolicy&>(*agent.policy()).tensors());
    EXPECT_EQ(learned.numbers.at("convolutions.2.bias") == std::vector<double>(64), normalize);
  }
}

TEST(Backdrop, IsOtherwiseTheMeanFrameWithTheNearestPowerOfTwoToItsSpread) {
  const Spaces spaces = Spaces::pixels({2, 1, 2, 2}, 1);
  Encoder encoder(spaces);
  Backdrop backdrop(spaces);
  backdrop.add(Pixels{0, 0, 10, 100}, encoder);
  backdrop.add(Pixels{10, 100, 10, 124}, encoder);
  EXPECT_THAT(encoder.background, testing::ElementsAre(10, 112));
  EXPECT_EQ(encoder.scale[0], 1.0F / 8);  // The spread is the root of (0 + 144) / 2.
}

TEST(Painter, DrawsTheAgentInItsCellWithinAWall) {
  Painter painter(open_world("grid", {.pixels = true}).spaces);
  const auto green = painter.pixels_of(3).subspan(20, 20);
  EXPECT_THAT(Pixels(green.begin(), green.end()),
              testing::ElementsAre(128, 128, 128, 128, 128, 128, 0, 0, 192, 128, 128, 255, 0, 0,
                                   128, 128, 128, 128, 128, 128));
}

TEST(Images, AreRefusedWhereTheyCannotServe) {
  EXPECT_THAT([] { open_world("CartPole-v1", {.pixels = true}); }, is_refused_with("grid"));
  EXPECT_THAT([] { train("grid", {.algo = Algo::q, .pixels = true}); }, is_refused_with("dqn"));
  EXPECT_THAT([] { train("grid", {.cnn = Cnn::nature, .pixels = true}); },
              is_refused_with("36x36"));
  EXPECT_THAT([] { train("CartPole-v1", {.cnn = Cnn::small}); }, is_refused_with("for images"));
  EXPECT_THAT([] { Agent(Spaces::pixels({3, 9, 9, 2}, 2)); }, is_refused_with("2 frames"));
  EXPECT_THAT([] { Agent(Spaces::pixels({1, 3, 3}, 2)).act(Pixels(8)); },
              is_refused_with("8 bytes"));
}

TEST(ClipRewards, NoValueLooksPastALostLife) {
  const Spaces spaces = Spaces::finite(1, 1);
  for (const bool clips : {true, false}) {
    const Settings given{.algo = Algo::dqn,
                         .gamma = 0.5,
                         .hidden = {{8}},
                         .learning_rate = 0.01,
                         .target_every = 20,
                         .clip_rewards = clips};
    const auto learner = make_learner(spaces, choose_settings(given, spaces, {}), 1);
    const Observations from(spaces, 1);
    Outcomes outcomes(spaces, 1);
    outcomes.rewards[0] = outcomes.lost_lives[0] = 1;
    const std::vector<Action> actions(1);
    for (int step = 0; step < 3000; ++step) learner->observe({from, actions, outcomes}, {0, 1});
    float q = 0;
    learner->q_values(from[0], {&q, 1});
    EXPECT_NEAR(q, clips ? 1 : 2, 0.02);
  }
}

TEST(ClipRewards, LearnsSignsAndReportsTrueScores) {
  const Trained run = train("corridor", {.algo = Algo::dqn,
                                         .steps = 3000,
                                         .explore = Explore::random,
                                         .hidden = {{16}},
                                         .warmup = 10,
                                         .clip_rewards = true});
  EXPECT_NEAR(*run.result->value, 0.9, 0.05);
  EXPECT_EQ(run.result->eval->mean, 100);
}

}  // namespace
}  // namespace qlearn::deep
