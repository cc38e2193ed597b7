#include "offline/logs.hpp"

namespace qlearn::offline {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::FloatNear;
using testing::HasSubstr;

auto is_worth(double value) {
  return ElementsAre(FloatNear(static_cast<float>(value), 1e-5F));
}

TEST(LogEnds, ALastRowThatNamesItsNextStateGoesOn) {
  const Fitted fitted = fit_text("s,a,r,sp,terminated\nB,go,8,G,1\nA,go,1,B,0\n");
  EXPECT_THAT(q_of(fitted, "A"), is_worth(5));
  EXPECT_EQ(fitted.assessment.log.cut, 1);
}

TEST(LogEnds, OnlyATerminatedRowStopsTheSum) {
  const auto value = [](const std::string& header, const std::string& flags) {
    return q_of(fit_text("s,a,r,sp," + header + "\nB,go,8,G,1,0\nA,go,1,B," + flags), "A");
  };
  EXPECT_THAT(value("terminated,truncated", "0,1"), is_worth(5));
  EXPECT_THAT(value("terminated,truncated", "1,0"), is_worth(1));
  EXPECT_THAT(value("terminated,truncated", "1,1"), is_worth(1));
  EXPECT_THAT(value("done,timeout", "1,1"), is_worth(5));
  EXPECT_THAT(value("terminated,done", "0,1"), is_worth(5));
}

TEST(LogEnds, AClosingRowOnlySuppliesTheLastState) {
  const Fitted ended = fit_text("episode,s,a,r\n0,A,go,1\n0,B,go,8\n0,A,,\n");
  EXPECT_THAT(q_of(ended, "A"), is_worth(5));
  EXPECT_EQ(ended.assessment.log.rows, 3);
  const Fitted cut = fit_text("episode,s,a,r,terminated\n0,B,go,8,1\n1,A,go,1,0\n1,B,NaN,NaN,0\n");
  EXPECT_THAT(q_of(cut, "A"), is_worth(5));
}

/// Episodes that stay in A for 1 a step. Some are marked done after three steps, still in A.
std::string staying(int long_ones, int short_ones, const std::string& last_state = "A") {
  return "s,a,r,sp,done\n" +
         repeated("A,go,1,A,0\nA,go,1,A,0\nA,go,1," + last_state + ",1\n", long_ones) +
         repeated("A,go,1,G,1\n", short_ones);
}

/// The value of A, if this share of its steps go on.
auto goes_on_in(double share) {
  return is_worth(1 / (1 - 0.5 * share));
}

TEST(LogEnds, ALoneDoneAtASharedLongestLengthIsATimeOut) {
  const Fitted fitted = fit_text(staying(3, 7));
  EXPECT_THAT(q_of(fitted, "A"), goes_on_in(9.0 / 16));
  EXPECT_THAT(fitted.assessment.log.notes, Contains(HasSubstr("3 episodes stop at 3 steps")));
}

TEST(LogEnds, ADoneIsAnEndWhereTheLengthsShowNoLimit) {
  EXPECT_THAT(q_of(fit_text(staying(1, 7)), "A"), goes_on_in(2.0 / 10));
  EXPECT_THAT(q_of(fit_text(staying(7, 3)), "A"), goes_on_in(14.0 / 24));
  EXPECT_THAT(q_of(fit_text(staying(3, 7, "G")), "A"), goes_on_in(6.0 / 16));
  EXPECT_THAT(q_of(fit_text("s,a,r,sp,done\n" + repeated("A,go,1,A,1\n", 9)), "A"), is_worth(1));
}

TEST(LogEnds, ASettingSettlesWhatDoneMeans) {
  EXPECT_THAT(q_of(fit_text(staying(3, 7), {.columns = "terminated=done"}), "A"),
              goes_on_in(6.0 / 16));
  EXPECT_THAT(q_of(fit_text(staying(3, 7), {.max_episode_steps = 0}), "A"), goes_on_in(6.0 / 16));
  EXPECT_THAT(q_of(fit_text(staying(7, 3), {.max_episode_steps = 3}), "A"), goes_on_in(21.0 / 24));
}

TEST(LogEnds, AnEpisodesLastRowEndsItUnlessTimeRanOut) {
  std::string csv = "episode,s,a,r\n";
  for (int i = 0; i < 10; ++i) csv += repeated(fmt::format("{},A,go,1\n", i), i < 3 ? 3 : 1);
  EXPECT_THAT(q_of(fit_text(csv), "A"), goes_on_in(6.0 / 13));
  EXPECT_THAT(q_of(fit_text(csv, {.max_episode_steps = 0}), "A"), goes_on_in(6.0 / 16));
  EXPECT_THAT([&] { fit_text(csv, {.max_episode_steps = 2}); },
              is_refused_with("line 4", "more steps"));
}

TEST(LogEnds, AnEpisodeStillUnderWayDoesNotMakeEndsSeemLikelier) {
  const char* csv = "episode,s,a,r,terminated\n0,A,go,1,0\n0,A,go,1,1\n1,A,go,1,0\n1,A,go,1,0\n";
  EXPECT_THAT(q_of(fit_text(csv), "A"), goes_on_in(3.0 / 4));
}

TEST(LogEnds, AStateNeverActedInIsAnEndWhereNoneIsMarked) {
  EXPECT_THAT(q_of(fit_text("s,a,r,sp\nA,near,-5,G\nA,out,-4,X\n"), "A"), ElementsAre(-5, -4));
}

TEST(LogEnds, ElsewhereItTakesTheWorstValueSeen) {
  const Fitted fitted = fit_text("s,a,r,sp,terminated\nA,near,-5,G,1\nA,out,-4,X,0\n");
  EXPECT_THAT(q_of(fitted, "A"), ElementsAre(-5, -6.5));
  EXPECT_EQ(action_in(fitted, "A"), "near");
}

TEST(LogEnds, RowsWithNothingBetweenThemAreDecisionsOnTheirOwn) {
  const char* csv = "s,a,r\nA,go,1\nB,go,8\n";
  EXPECT_THAT(q_of(fit_text(csv), "A"), is_worth(1));
  EXPECT_THAT(warning_codes(fit_text(csv).assessment), Contains("one-shot"));
  EXPECT_THAT(q_of(fit_text(csv, {.max_episode_steps = 0}), "A"), is_worth(5));
}

}  // namespace
}  // namespace qlearn::offline
