#include "support/helpers.hpp"
#include "worlds/describe.hpp"
#include "worlds/readers.hpp"

namespace qlearn::worlds {
namespace {

using testing::ElementsAre;

constexpr std::string_view shop = R"(state,action,next_state,probability,reward
low,buy,high,1,-1.5
high,sell,low,0.25,2
high,sell,shut,0.75,1000
)";

WorldSpec table(std::string_view text, const Settings& settings = {}) {
  return read_table(text, "t.csv", settings);
}

auto reading(const std::string& rows) {
  return [=] { table("s,a,next,p,r\n" + rows); };
}

TEST(Table, HasEndsAndForbiddenActionsWhereRowsAreMissing) {
  const WorldSpec spec = table(shop);
  EXPECT_THAT(spec.spaces.state_labels, ElementsAre("low", "high", "shut"));
  EXPECT_EQ(starts_of(spec), "low 1");
  EXPECT_EQ(outcomes_of(spec, "high", 0), "");
  EXPECT_EQ(outcomes_of(spec, "high", 1), "0.25 to low pays 2; 0.75 to shut pays 1000 and ends");
  EXPECT_EQ(spec.traits.time_limit, 1000);
  // V = -1.5 + 0.99 (750.5 + 0.25 * 0.99 V)
  EXPECT_NEAR(optimal_value(spec), (0.99 * 750.5 - 1.5) / (1 - 0.25 * 0.99 * 0.99), 1e-5);
}

TEST(Table, IsReadAsPeopleSaveIt) {
  for (const char* text : {
           "```csv\nlow,buy,high,1,-1.5\nhigh.,sell,low,1/4,2\nhigh,sell,shut,75%,1e3\n```",
           "\uFEFFMy shop;;;;\r\n;;;;\r\nState;Action;Next State;Probability;Reward (€)\r\n"
           "low;buy;high;1;-1,5\r\n\r\nHigh;sell; LOW ;0,25;2\r\nhigh;Sell;shut;0,75;1.000\r\n",
           ",r,p,s,a,s',note\n0,-1.5,1,low,buy,high,\n# Selling\n1,2,.25,high,sell,low,rare\n"
           "2,1000,.5,high,sell,shut\n3,\"1,000\",.25,high,sell,shut\n",
           "von\tZug\tnach\tAnteil\tLohn\nlow\tbuy\thigh\t1\t-1.5\nhigh\tsell\tlow\t.25\t2\n"
           "high\tsell\tshut\t.75\t1000\n",
       }) {
    EXPECT_EQ(describe(table(text)), describe(table(shop))) << text;
  }
}

TEST(Table, OrdersNumbersAsNumbersAndStartsInTheFirstRow) {
  const WorldSpec spec = table("10,1,2.0,1,0\n2,0,1,1,5\n");
  EXPECT_THAT(spec.spaces.state_labels, ElementsAre("1", "2", "10"));
  EXPECT_EQ(starts_of(spec), "10 1");
  EXPECT_EQ(outcomes_of(spec, "10", 1), "1 to 2 pays 0");
}

TEST(Table, TrustsAColumnOfEnds) {
  const WorldSpec spec = table("s,a,next,p,r,done\nA,go,A,0.5,1,False\nA,go,A,0.5,2,True\n");
  EXPECT_EQ(outcomes_of(spec, "A", 0), "0.5 to A pays 1; 0.5 to A pays 2 and ends");
}

TEST(Table, StartsAtALabelOrByAFile) {
  const Scratch scratch;
  const auto starts = [&](std::string_view text) {
    return starts_of(table(shop, {.start = scratch.write("s.csv", text)}));
  };
  EXPECT_EQ(starts_of(table(shop, {.start = "HIGH"})), "high 1");
  EXPECT_EQ(starts("Probability;State\n0,75;high\n0,25;low\n"), "low 0.25; high 0.75");
  EXPECT_EQ(starts("high,1"), "high 1");
  EXPECT_THAT([&] { starts("low,0.5\nmid,0.5"); }, is_refused_with("s.csv, line 2", "'mid'"));
  EXPECT_THAT([&] { starts("low,0.5"); }, is_refused_with("starts", "0.5"));
  EXPECT_THAT([] { table(shop, {.start = "hihg"}); }, is_refused_with("Did you mean 'high'"));
  EXPECT_THAT([] { table(shop, {.start = "shut"}); }, is_refused_with("'shut'", "end"));
}

TEST(Table, EndsAtAGoal) {
  EXPECT_EQ(outcomes_of(table(shop, {.goal = "high"}), "low", 0), "1 to high pays -1.5 and ends");
  EXPECT_THAT([] { table("A,go,B,1,0\nC,go,A,1,0", {.goal = "C"}); }, is_refused_with("reached"));
}

TEST(Table, NamesEachFault) {
  EXPECT_THAT(reading("A,go,B,0.9,0"),
              is_refused_with("t.csv", "state 'A' and action 'go'", "0.9"));
  EXPECT_THAT(reading("A,go,B,50,0"), is_refused_with("line 2", "from 0 to 1"));
  EXPECT_THAT(reading("A,go,B,1,"), is_refused_with("line 2", "reward"));
  EXPECT_THAT(reading("A,go,B,1,2,5"), is_refused_with("line 2", "6 cells"));
  EXPECT_THAT(reading("A,go,B,1,0\n,go,B,1,0"), is_refused_with("line 3", "column 1 is empty"));
  EXPECT_THAT(reading("A,go,a,1,0"), is_refused_with("line 2", "letter case"));
  EXPECT_THAT(reading("Ab,go,B,1,0\naB,go,B,1,0"), is_refused_with("'Ab' and 'aB' count as one"));
  EXPECT_THAT(reading(""), is_refused_with("no rows"));
  EXPECT_THAT([] { table("s,a,r,next,done\n0,0,1,1,0"); }, is_refused_with("named probability"));
  EXPECT_THAT([] { table("s,a,next,p,cost\n0,0,1,1,5"); }, is_refused_with("'cost'", "negative"));
  EXPECT_THAT([] { table(shop, {.slip = 0.1}); }, is_refused_with("does not use slip"));
}

TEST(Table, RefusesWhatIsPastItsLimits) {
  std::string sparse;
  for (int i = 0; i < 4100; ++i) sparse += fmt::format("{0},{0},0,1,0\n", i);
  EXPECT_THAT(reading(sparse), is_refused_with("states times actions", "16,000,000"));
  EXPECT_THAT(reading(std::string(201, 'x') + ",go,B,1,0"), is_refused_with("line 2", "200 bytes"));
  EXPECT_THAT(reading(std::string(8'000'000, '\n')), is_refused_with("8,000,000"));
}

}  // namespace
}  // namespace qlearn::worlds
