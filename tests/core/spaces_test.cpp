#include "qlearn/spaces.hpp"

#include <rapidcheck.h>

#include "core/ends.hpp"
#include "support/helpers.hpp"

namespace qlearn {
namespace {

TEST(Spaces, LabelsOfFactoredStatesReadBack) {
  Spaces cards = Spaces::finite(704, 2);
  cards.factors = {32, 11, 2};
  EXPECT_EQ(cards.state_label((20 * 11 + 10) * 2 + 1), "20,10,1");
  for (State state = 0; state < cards.states; ++state)
    EXPECT_EQ(cards.find_state(cards.state_label(state)), state);
  EXPECT_EQ(cards.find_state("(0, 0, 1)"), 1);
  EXPECT_EQ(cards.find_state("0,11,0"), std::nullopt);
}

TEST(Spaces, ABadObservationIsRefused) {
  EXPECT_THAT([] { Spaces::finite(3, 2).check(3); }, is_refused_with("state 3"));
  EXPECT_THAT([] { Spaces::vector(2, 2).check(std::vector{1.F}); }, is_refused_with("1 numbers"));
  EXPECT_THAT([] { Spaces::vector(2, 2).check(std::vector{1.F, NAN}); },
              is_refused_with("number 1"));
}

TEST(Ends, AreFoundInAnyRangeOfLanes) {
  EXPECT_TRUE(rc::check([] {
    const int lanes = *rc::gen::inRange(1, 200);
    const int begin = *rc::gen::inRange(0, lanes);
    std::vector<End> ends(lanes);
    std::vector<int> expected;
    std::vector<int> found;
    for (int lane = 0; lane < lanes; ++lane) {
      ends[lane] = static_cast<End>(*rc::gen::inRange(0, 4));
      if (lane >= begin && ends[lane] != End::none) expected.push_back(lane);
    }
    for_each_ended(ends.data(), {begin, lanes}, [&](int lane) { found.push_back(lane); });
    RC_ASSERT(found == expected);
  }));
}

}  // namespace
}  // namespace qlearn
