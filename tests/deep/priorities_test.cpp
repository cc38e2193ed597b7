#include "deep/priorities.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include <gmock/gmock.h>

#include "deep/replay.hpp"

namespace qlearn::deep {
namespace {

using testing::ElementsAre;
using testing::FloatEq;

TEST(Priorities, DrawInProportionAndWeighAgainstIt) {
  Priorities priorities(2, 4, 1);
  priorities.set(0, 1);
  priorities.set(1, 3);
  Random random;
  std::vector<std::uint32_t> picks(4);
  const auto third = FloatEq(1.0F / 3);
  EXPECT_THAT(priorities.draw(random, 1, picks), ElementsAre(1, third, third, third));
  EXPECT_THAT(picks, ElementsAre(0, 1, 1, 1));
}

TEST(Priorities, NeverLoseASlotToZeroOrToAnOverflow) {
  for (const float priority : {0.0F, NAN, INFINITY}) {
    Priorities priorities(9, 1, 0.5);
    priorities.set(8, priority);
    Random random;
    std::vector<std::uint32_t> picks(1);
    EXPECT_THAT(priorities.draw(random, 1, picks), ElementsAre(1));
    EXPECT_THAT(picks, ElementsAre(8));
  }
}

TEST(Priorities, FollowTheRootOfTheErrorAndFavourWhatIsNew) {
  Replay replay(Spaces::finite(3, 1), 3, Random());
  replay.prioritize(7);
  replay.add(0, {}, 0, {});
  replay.add(1, {}, 0, {});
  // In units of 100, and with the least priority added, these are 1 and 9.
  replay.note_errors(replay.at(std::array{0U, 1U}), std::array{99.0F, -899.0F}, 100);
  replay.add(2, {}, 0, {});
  std::vector<std::uint32_t> picks(7);
  replay.sample(picks);
  EXPECT_THAT(picks, ElementsAre(0, 1, 1, 1, 2, 2, 2));
}

TEST(SumTree, StaysExactThroughMillionsOfChangesAndNeverYieldsAnEmptySlot) {
  for (const std::uint32_t slots : {1, 8, 9, 600}) {
    SumTree tree(slots);
    std::vector<std::int64_t> sizes(slots);
    Random random;
    for (int i = 0; i < (slots == 600 ? 2'000'000 : 100); ++i) {
      const auto slot = random.below(slots);
      sizes[slot] = random.below(3) == 0 ? 0 : static_cast<std::int64_t>(random.bits() >> 24U);
      tree.resize(slot, sizes[slot]);
    }

    std::int64_t total = 0;
    for (std::uint32_t slot = 0; slot < slots; ++slot) {
      ASSERT_EQ(tree.size_of(slot), sizes[slot]);
      if (sizes[slot] == 0) continue;
      std::array first_and_last{total, total + sizes[slot] - 1};
      std::array<std::uint32_t, 2> found{};
      tree.find(first_and_last, found);
      ASSERT_THAT(found, ElementsAre(slot, slot));
      total += sizes[slot];
    }
    EXPECT_EQ(tree.total(), total);
  }
}

}  // namespace
}  // namespace qlearn::deep
