#include <fmt/ranges.h>

#include "offline/dates.hpp"
#include "offline/logs.hpp"

namespace qlearn::offline {
namespace {

using testing::Contains;
using testing::ElementsAre;

/// Every log here says the same: from 1, going earns 1 and then 8, and stopping earns 2.
void expect_the_usual(std::string_view csv, const Settings& settings = {}) {
  const Fitted fitted = fit_text(csv, settings);
  EXPECT_THAT(q_of(fitted, "1"), ElementsAre(5, 2)) << csv;
  EXPECT_EQ(fitted.assessment.log.episodes, 2) << csv;
}

TEST(LogColumns, AreKnownByTheirUsualNames) {
  for (const char* header : {"s,a,r,sp,done", "State,Action,Reward,NextState,Terminal",
                             "obs,actions,rewards,new_obs,dones",
                             "observations,action,reward,next_observations,terminations",
                             "idstatefrom,idaction,reward,idstateto,terminals",
                             "Current State,ACTION,Reward (EUR),new_state,terminated"}) {
    expect_the_usual(header + std::string("\n1,go,1,7,0\n7,go,8,9,1\n1,stop,2,9,1\n"));
  }
  for (const char* episode : {"episode", "episode_id", "episode_index", "eps_id", "mdp_id"})
    expect_the_usual(episode + std::string(",s,a,r\n0,1,go,1\n0,7,go,8\n1,1,stop,2\n"));
}

TEST(LogColumns, AreGivenByNameOrPosition) {
  const Settings by_place{.columns = "episode=0,state=1,action=2,reward=3"};
  expect_the_usual("0,1,go,1\n0,7,go,8\n1,1,stop,2\n", by_place);
  expect_the_usual("who,where,what,gain\n0,1,go,1\n0,7,go,8\n1,1,stop,2\n", by_place);
  expect_the_usual("0,1,2,3\n0,1,go,1\n0,7,go,8\n1,1,stop,2\n", by_place);
  expect_the_usual("Who,state,Tier,offer,reward\nx,NY,1,go,1\nx,NY,7,go,8\ny,CA,1,stop,2\n",
                   {.columns = "episode=who, state=tier, action=offer"});
}

TEST(LogColumns, ThatAreUnclearAreRefused) {
  const auto fitting = [](const char* csv, const char* columns = "") {
    return [=] { fit_text(csv, {.columns = columns}); };
  };
  EXPECT_THAT(fitting("0,1,2\n"), is_refused_with("line 1", "--columns state=0"));
  EXPECT_THAT(fitting("state,action,cost\n1,go,1\n"), is_refused_with("reward", "'cost'"));
  EXPECT_THAT(fitting("state,obs,a,r\n1,1,go,1\n"), is_refused_with("both 'state' and 'obs'"));
  EXPECT_THAT(fitting("region,a,r\nx,go,1\n", "state=regoin"), is_refused_with("mean 'region'"));
  EXPECT_THAT(fitting("s,a,r\nx,go,1\n", "stat=s"), is_refused_with("mean 'state'"));
  EXPECT_THAT(fitting("s,a,r\n"), is_refused_with("no rows"));
  EXPECT_THAT(fitting("state,action,next_state,probability,reward\n0,0,1,0.5,1\n"),
              is_refused_with("solve"));
}

TEST(LogFiles, ReadAlikeHoweverTheyWereSaved) {
  expect_the_usual(",s,a,r,sp,done\n0,1,go,1,7,False\n1,7,go,8,9,True\n2,1,stop,2,9,True\n");
  expect_the_usual(
      "\uFEFFExport\r\n\r\ns;a;r;sp;done\r\n1;go;1,00;7;FALSE\r\n;;;;\r\n"
      "7;go;8,00;9;TRUE\r\n1;stop;2,00;9;TRUE");
  expect_the_usual(
      "\"s\"\t\"a\"\t\"r\"\t\"sp\"\n1.0\t\"go\"\t1e0\t7.0\n7\tgo\t8\t9\n1\tstop\t2\t9\n");
  expect_the_usual(
      "before,,,after,result\ns,a,r,sp,done\n1,go,1,7,no\n7,go,8,,yes\n1,stop,2,,yes\n");
  expect_the_usual("s,a,r,done\n1,go,1,0.0\n7,go,8,1.0\n1,stop,2,1.0\n");
  expect_the_usual("step,s,a,r\n0,1,go,1\n1,7,go,8\n0,1,stop,2\n");
}

TEST(LogFiles, SayWhenTwoSpellingsCountAsOne) {
  const Fitted fitted = fit_text("s,a,r,done\nLow,go,1,1\nlow,go,3,1\n");
  EXPECT_THAT(q_of(fitted, "Low"), ElementsAre(2));
  EXPECT_THAT(warning_codes(fitted.assessment), Contains("spelling"));
  EXPECT_THAT([] { fit_text("s,a,r\nk,go,1\nK,go,3\n"); },
              is_refused_with("line 3", "letter case"));
  EXPECT_EQ(fit_text("s,a,r\n011,go,1\n11,go,3\n").run.policy->spaces().states, 2);
}

TEST(LogFiles, HaveTheirBadCellsNamed) {
  const auto with_row = [](const std::string& row) {
    return [=] { fit_text("episode,s,a,r,sp,done\n0,1,go,1,7,0\n" + row + "\n0,7,go,8,9,1\n"); };
  };
  EXPECT_THAT(with_row("0,7,go,,7,0"), is_refused_with("line 3", "column 'r'"));
  EXPECT_THAT(with_row("0,7,go,NaN,7,0"), is_refused_with("line 3", "column 'r'"));
  EXPECT_THAT(with_row("0,7,,1,7,0"), is_refused_with("line 3", "column 'a'"));
  EXPECT_THAT(with_row("0,7,nan,1,7,0"), is_refused_with("line 3", "column 'a'"));
  EXPECT_THAT(with_row("0,7,,,,0"), is_refused_with("line 3", "column 'a'"));
  EXPECT_THAT(with_row("0,,go,1,7,0"), is_refused_with("line 3", "column 's'"));
  EXPECT_THAT(with_row("0,7,go,1,,0"), is_refused_with("line 3", "column 'sp'"));
  EXPECT_THAT(with_row("0,7,go,1,7,maybe"), is_refused_with("line 3", "column 'done'"));
  EXPECT_THAT(with_row(",7,go,1,7,0"), is_refused_with("line 3", "column 'episode'"));
  EXPECT_THAT(with_row("0,7,go,1,5,7,0"), is_refused_with("line 3", "7 cells"));
  EXPECT_THAT([] { fit({"<frame>", "s,a,r\n1,go,1\n1,go,x\n"}); },
              is_refused_with("<frame>, row 1", "column 'r'"));
}

TEST(LogTimes, OrderInterleavedEpisodes) {
  expect_the_usual("episode,s,a,r\nx,1,go,1\nb,1,stop,2\nx,7,go,8\n");
  expect_the_usual("episode,s,a,r\n3,1,go,1\n4,1,stop,2\n\uFF13,7,go,8\n");
  expect_the_usual(
      "episode,Created "
      "At,s,a,r\nx,2024-01-02,7,go,8\nx,2024-01-01,1,go,1\ny,2024-01-01,1,stop,2\n");
  const auto with_times = [](const char* first, const char* second, const char* other) {
    return fmt::format("episode;date;s;a;r\nx;{};7;go;8\ny;{};1;stop;2\nx;{};1;go;1\n", second,
                       other, first);
  };
  expect_the_usual(with_times("9", "10", "3"));
  expect_the_usual(with_times("2024-01-31T23:00:00-05:00", "2024-02-01T05:00:00Z", "2024-01-01"));
  expect_the_usual(with_times("02/01/2024", "01/02/2024", "13/01/2024"));
  expect_the_usual(with_times("01/02/2024", "02/01/2024", "01/13/2024"));
  expect_the_usual(with_times("01/02/2024", "01/03/2024", "01/04/2024"));
  EXPECT_THAT([&] { fit_text(with_times("01/02/2024", "02/01/2024", "01/01/2024")); },
              is_refused_with("column 'date'", "day or the month first"));
  EXPECT_THAT([&] { fit_text(with_times("soon", "2024-01-02", "2024-01-01")); },
              is_refused_with("line 4", "column 'date'"));
  EXPECT_THAT([] { fit_text("episode,step,s,a,r\n0,0,1,go,1\n0,1,7,go,1\n0,0,1,go,1\n"); },
              is_refused_with("line 4", "twice"));
  EXPECT_THAT([] { fit_text("time,s,a,r,done\n3,1,go,1,1\n2,7,go,1,0\n1,1,go,1,0\n"); },
              is_refused_with("backwards"));
}

TEST(LogTimes, ShowALogThatWasJoinedToItself) {
  const std::string header = "episode,date,s,a,r\n",
                    rows = "x,2024-01-01,1,go,1\nx,2024-01-02,1,go,1\n";
  const auto codes = [](const std::string& csv) { return warning_codes(fit_text(csv).assessment); };
  EXPECT_THAT(codes(header + rows + rows), testing::Contains("repeated-rows"));
  EXPECT_THAT(codes(header + rows), testing::Not(testing::Contains("repeated-rows")));
}

TEST(LogColumns, AnUnusedIdIsOfferedAsTheEpisode) {
  EXPECT_THAT(fit_text("customer_id,s,a,r\n7,1,go,1\n").assessment.warnings.at(0).message,
              testing::HasSubstr("episode=customer_id"));
}

TEST(LogTimes, AreReadInEverySpelling) {
  constexpr double morning = 1'706'693'400;  // date -ud '2024-01-31 09:30' +%s
  for (const char* text : {"2024-01-31T09:30:00Z", "2024-01-31 10:30:00.000+0100", "2024/1/31 9:30",
                           "31.01.2024 09:30", "1/31/24 9:30 AM", "31 Jan 2024 09:30:00 UTC",
                           "January 31, 2024 9:30am", "31-JAN-24 09:30"}) {
    EXPECT_EQ(seconds_of(text, DateOrder::month_first), morning) << text;
  }
  EXPECT_EQ(seconds_of("12:15:01.5 AM", DateOrder::day_first), 901.5);
  EXPECT_EQ(seconds_of("Feb 1970", DateOrder::day_first), 31 * 86'400);
  for (const char* text : {"", "12", "2023-02-29", "31 Foo 2024", "2024-01-31 noon"})
    EXPECT_EQ(seconds_of(text, DateOrder::day_first), std::nullopt) << text;
}

std::string inputs_of(std::string_view csv, Settings settings = {}) {
  settings.steps = 1;
  return fmt::format("{}",
                     fmt::join(fit_text(csv, settings).run.policy->spaces().value_labels, " "));
}

TEST(LogStates, MayBeVectorsInAnyUsualForm) {
  const auto range_of_second = [](const std::string& first, const std::string& second) {
    const Fitted fitted =
        fit_text(fmt::format("obs,a,r\n\"{}\",0,1\n\"{}\",1,1\n", first, second), {.steps = 1});
    const Feature& feature = fitted.run.policy->spaces().features.at(1);
    return std::pair(feature.low, feature.high);
  };
  for (const char* vector : {"[0.5, -2]", "[ 0.5 -2. ]", "[ 5.e-01\n -2.e+00]", "(0.5, -2)",
                             "array([ 0.5, -2. ], dtype=float32)", "tensor([[0.5, -2.0]])",
                             "[np.float32(0.5), np.float32(-2.0)]"}) {
    EXPECT_EQ(range_of_second(vector, "[1, 3.5]"), std::pair(-2.0F, 3.5F)) << vector;
  }
  EXPECT_THAT([&] { range_of_second("[0.5, 1]", "[1]"); }, is_refused_with("line 3", "2 numbers"));
  EXPECT_THAT([&] { range_of_second("[0.5 ... 1]", "[1 2 3]"); }, is_refused_with("cut short"));
  EXPECT_EQ(inputs_of("obs_10,obs_9,a,r,next_obs_9,next_obs_10\n0.5,1.5,0,1,2,3\n"),
            "obs_9 obs_10");
}

TEST(LogStates, AreCategoriesUnlessTheyLookLikeAmounts) {
  std::string ages = "region,age,a,r\nsouth,,0,1\n";
  for (int age = 20; age < 60; ++age) ages += fmt::format("north,{},0,1\n", age);
  const Settings both{.columns = "state=region+age"};
  EXPECT_EQ(inputs_of(ages, both), "region=north region=south age age=(missing)");
  EXPECT_THAT(q_of(fit_text(ages, overlay(both, {.categorical = "age"})), "south,(missing)"),
              ElementsAre(1));
  EXPECT_THAT([&] { inputs_of(ages + "north,old,0,1\n", both); },
              is_refused_with("line 43", "column 'age'"));

  const char* few = "region,age,a,r\nnorth,20,0,1\nsouth,30,0,2\n";
  EXPECT_THAT(q_of(fit_text(few, both), "south,30"), ElementsAre(2));
  EXPECT_EQ(inputs_of(few, overlay(both, {.categorical = "region"})),
            "region=north region=south age");
  EXPECT_THAT(q_of(fit_text("s,a,r\n\"(14, 10, False)\",0,3\n"), "14,10,False"), ElementsAre(3));
  EXPECT_EQ(inputs_of("s,a,r\n" + repeated("1,0,1\n", 3000) + "1.5,0,1\n"), "s");
}

}  // namespace
}  // namespace qlearn::offline
