#include "deep/replay.hpp"

#include <cstring>
#include <map>
#include <set>
#include <tuple>
#include <vector>

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "deep/n_step.hpp"
#include "support/helpers.hpp"

namespace qlearn::deep {
namespace {

using testing::ElementsAre;

const Spaces numbered = Spaces::finite(1000, 2);

/// From, reward, discount, next.
using Remembered = std::tuple<State, float, float, State>;

std::map<Remembered, int> draw(Replay& replay, int count) {
  std::map<Remembered, int> draws;
  if (replay.empty()) return draws;
  std::vector<std::uint32_t> picks(count);
  const nn::Sample sample = replay.sample(picks);
  for (int i = 0; i < count; ++i) {
    State from = 0, next = 0;
    std::memcpy(&from, sample[i] + sample.layout.from, sizeof from);
    std::memcpy(&next, sample[i] + sample.layout.next, sizeof next);
    const rules::Return earned = sample.layout.step_of(sample[i]).earned;
    ++draws[{from, earned.reward, earned.discount, next}];
  }
  return draws;
}

std::set<Remembered> contents(Replay& replay) {
  std::set<Remembered> all;
  for (const auto& [record, count] : draw(replay, 20 * static_cast<int>(replay.size())))
    all.insert(record);
  return all;
}

TEST(Replay, DrawsEvenlyFromTheLatest) {
  Replay replay(numbered, 3, Random());
  for (int i = 0; i < 5; ++i) replay.add(i, {}, i + 1, {});
  const auto draws = draw(replay, 3000);
  ASSERT_EQ(draws.size(), 3);
  for (const State i : {2, 3, 4}) EXPECT_NEAR(draws.at({i, 0, 1, i + 1}), 1000, 100);
}

TEST(Replay, KeepsMasksOfAnyLength) {
  Spaces spaces = Spaces::finite(2, 70);
  spaces.masked = true;
  Replay replay(spaces, 1, Random());
  replay.add(0, {}, 1, ActionSet(70, {3, 69}));
  std::vector<std::uint32_t> picks(1);
  const nn::Sample sample = replay.sample(picks);
  const Mask mask = sample.layout.mask_of(sample[0]);
  for (Action a = 0; a < 70; ++a) EXPECT_EQ(mask.allows(a), a == 3 || a == 69);
}

TEST(Replay, SavesOnlyWhatIsFilledAndRefusesASmallerRing) {
  Replay replay(numbered, 1000, Random());
  for (int i = 0; i < 3; ++i) replay.add(i, {}, i + 1, {});
  Archive saved;
  replay.keep(saved);
  EXPECT_EQ(saved.entries().at("records").size(), 3 * nn::RecordLayout(numbered).bytes);

  Archive restoring(saved.entries());
  EXPECT_THAT([&] { Replay(numbered, 2, Random()).keep(restoring); },
              is_refused_with("buffer_size"));
}

/// Feeds steps to an n-step window with gamma 0.5.
struct Stream {
  Stream(int lanes, int n)
      : from(numbered, lanes),
        outcomes(numbered, lanes),
        actions(lanes),
        window(numbered, lanes, n) {}

  void step(int lane, State state, float reward, State next, End end = End::none) {
    from.set(lane, state);
    outcomes.next.set(lane, next);
    outcomes.rewards[lane] = reward;
    outcomes.ends[lane] = end;
    window.add({from, actions, outcomes}, lane, {reward, rules::discount(0.5F, end)}, {}, replay);
  }

  Observations from;
  Outcomes outcomes;
  std::vector<Action> actions;
  NStep window;
  Replay replay{numbered, 1000, Random()};
};

TEST(NStep, WaitsForNSteps) {
  Stream stream(1, 3);
  stream.step(0, 0, 1, 1);
  stream.step(0, 1, 2, 2);
  EXPECT_TRUE(stream.replay.empty());
  stream.step(0, 2, 4, 3);
  EXPECT_THAT(contents(stream.replay), ElementsAre(Remembered{0, 3, 0.125, 3}));
}

TEST(NStep, ATruncatedEpisodeBootstrapsFromItsOwnLastObservation) {
  Stream stream(1, 3);
  stream.step(0, 0, 1, 1);
  stream.step(0, 1, 2, 2, End::truncated);
  stream.step(0, 50, 100, 51);
  // Where the best Q is 8, the first target is 2 + 0.25 * 8 = 4.
  EXPECT_THAT(contents(stream.replay),
              ElementsAre(Remembered{0, 2, 0.25, 2}, Remembered{1, 2, 0.5, 2}));
}

TEST(NStep, ATerminatedEpisodeEarnsNothingMore) {
  Stream stream(1, 3);
  stream.step(0, 0, 1, 1);
  stream.step(0, 1, 2, 2, End::terminated);
  EXPECT_THAT(contents(stream.replay), ElementsAre(Remembered{0, 2, 0, 2}, Remembered{1, 2, 0, 2}));
}

TEST(NStep, FlushingCutsOneLaneAndLeavesTheOthers) {
  Stream stream(2, 3);
  stream.step(0, 0, 1, 1);
  stream.step(1, 50, 100, 51);
  stream.step(0, 1, 2, 2);
  stream.window.flush(0, stream.replay);
  EXPECT_THAT(contents(stream.replay),
              ElementsAre(Remembered{0, 2, 0.25, 2}, Remembered{1, 2, 0.5, 2}));
}

TEST(NStep, InterleavedLanesGiveWhatEachGivesAlone) {
  EXPECT_TRUE(rc::check([](std::uint64_t seed) {
    Random random(seed);
    const int n = 1 + static_cast<int>(random.below(4));
    Stream together(3, n), alone[] = {{1, n}, {1, n}, {1, n}};
    for (State i = 0; i < 16; ++i) {
      const int lane = static_cast<int>(random.below(3));
      const End end = random.below(3) == 0 ? static_cast<End>(1 + random.below(2)) : End::none;
      together.step(lane, i, static_cast<float>(i), 100 + i, end);
      alone[lane].step(0, i, static_cast<float>(i), 100 + i, end);
    }
    std::set<Remembered> expected;
    for (Stream& stream : alone) expected.merge(contents(stream.replay));
    RC_ASSERT(contents(together.replay) == expected);
  }));
}

}  // namespace
}  // namespace qlearn::deep
