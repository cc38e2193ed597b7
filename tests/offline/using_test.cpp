#include "io/files.hpp"
#include "offline/logs.hpp"

namespace qlearn::offline {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

TEST(FittedCases, GetNoActionInAStateThatTheLogNeverHeld) {
  const Fitted fitted =
      fit_text("Region,plan,a,r\nNorth,1,call,2\nNorth,1,call,4\nSouth,2,mail,1\n",
               {.columns = "state=region+plan"});
  EXPECT_EQ(predicted(fitted.run, "id;PLAN;region\n7;1.0;north\n8;2;North\n"),
            "id,PLAN,region,action,value,q_call,q_mail,support,note\n"
            "7,1.0,north,call,3,3,,2,\n"
            "8,2,North,no data,,,,0,this state is not in the log\n");
  EXPECT_THAT(predicted(fitted.run, "South,2\n"), HasSubstr("South,2,mail,1,,1,1,\n"));
  EXPECT_THAT([&] { predicted(fitted.run, "region,tier\nNorth,1\n"); },
              is_refused_with("no column 'plan'"));
}

/// In the north a call pays by age and a mail pays 0.5. In the south it is the other way round.
std::string offers() {
  Random random(1);
  std::string csv = "region,age,offer,reward\nnorth,20,call,0\nnorth,70,call,1\n";
  for (int i = 0; i < 600; ++i) {
    const bool is_north = random.below(2) == 0;
    const bool calls = random.below(2) == 0;
    const double age = std::round(random.uniform(20, 70));
    csv += fmt::format("{},{},{},{}\n", is_north ? "north" : "south", age, calls ? "call" : "mail",
                       is_north == calls ? (age - 20) / 50 : 0.5);
  }
  return csv;
}

TEST(FittedNetwork, LearnsFromMixedColumnsAndKeepsTheirEncoding) {
  const Scratch scratch;
  const Fitted fitted = fit_text(offers(), {.steps = 600,
                                            .out = scratch / "run",
                                            .hidden = {{16}},
                                            .columns = "state=region+age,action=offer"});
  EXPECT_NEAR(fitted.assessment.estimate.mean.value(), 0.625, 0.04);
  const Trained saved = load(scratch / "run");
  EXPECT_EQ(saved.policy->spaces(), fitted.run.policy->spaces());

  const auto row = [&](const std::string& cells) {
    const std::string sheet = predicted(saved, "age,region\n" + cells);
    return sheet.substr(sheet.find('\n') + 2 + cells.size());
  };
  EXPECT_THAT(row("65,north"), StartsWith("call,"));
  EXPECT_THAT(row("25,north"), StartsWith("mail,"));
  EXPECT_THAT(row("65,South"), StartsWith("mail,"));
  EXPECT_EQ(row("65,west"), "no data,,,,0,region 'west' is not in the log\n");
  EXPECT_THAT(row("NA,north"), StartsWith("no data,"));
  EXPECT_THAT(row("90,north"), HasSubstr("age is outside the log's range of 20 to 70"));
  EXPECT_THAT([&] { row("old,north"); }, is_refused_with("line 2", "column 'age'"));
  EXPECT_NEAR(assess(saved, {"more", offers()}, {.steps = 600}).estimate.mean.value(), 0.625, 0.04);
}

TEST(FittedNetwork, KeepsWhatItHasWhenInterrupted) {
  const Fitted fitted = fit({"log", "s,a,r\n0.5,go,1\n"}, {}, [](const Progress& progress) {
    return progress.steps > 0 ? Order::interrupt : Order::go_on;
  });
  EXPECT_TRUE(fitted.interrupted);
  EXPECT_NE(fitted.run.policy, nullptr);
  EXPECT_EQ(fitted.assessment.estimate.mean, std::nullopt);
}

TEST(FittedInAWorld, MatchesStatesAndActionsByLabel) {
  const WorldSpec corridor = open_world("corridor");
  const Fitted whole = fit_text("s,a,r,sp\nB,right,100,G\nA,right,0,B\n");
  EXPECT_EQ(evaluate(*whole.run.policy, corridor).mean, 100);

  const Score stopped = evaluate(*fit_text("s,a,r,sp\nA,right,0,B\n").run.policy, corridor);
  EXPECT_EQ(stopped.unseen, 100);
  EXPECT_EQ(stopped.length, 1);
  const Score unstarted = evaluate(*fit_text("s,a,r,sp\nB,right,100,G\n").run.policy, corridor);
  EXPECT_EQ(unstarted.unseen, 100);
  EXPECT_EQ(unstarted.length, 0);
  EXPECT_THAT([&] { evaluate(*fit_text("s,a,r\nA,jump,0\n").run.policy, corridor); },
              is_refused_with("'jump'"));
}

TEST(Record, OfTrainingIsALogThatGivesTheTextbookValues) {
  const Scratch scratch;
  const Trained trained =
      train("grid",
            {.steps = 1001, .envs = 8, .record = scratch / "log.csv", .explore = Explore::random});
  const Fitted fitted = fit({scratch / "log.csv"}, {.gamma = 0.9});
  EXPECT_EQ(fitted.assessment.log.rows, 1001);
  EXPECT_THAT(q_of(fitted, "1,0"), ElementsAre(-INFINITY, -INFINITY, 81, 81));
  EXPECT_EQ(evaluate(*fitted.run.policy, open_world("grid")).mean, 100);
  EXPECT_THAT(warning_codes(assess(fitted.run, {scratch / "log.csv"})), Contains("same-log"));
  EXPECT_NEAR(assess(trained, {scratch / "log.csv"}).estimate.mean.value(), 92.2, 1);
  EXPECT_THAT([&] { train("grid", {.record = scratch / "log.csv"}); }, is_refused_with("exists"));
}

TEST(Record, OfAnEvaluationHoldsItsEpisodes) {
  const Scratch scratch;
  const WorldSpec corridor = open_world("corridor");
  evaluate(*solve(corridor).run.policy, corridor,
           {.eval_episodes = 2, .record = scratch / "log.csv"});
  EXPECT_EQ(io::read_file(scratch / "log.csv", 1000),
            "episode,state,action,reward,next_state,terminated,truncated\n"
            "1,A,right,0,B,0,0\n1,B,right,100,G,1,0\n2,A,right,0,B,0,0\n2,B,right,100,G,1,0\n");
}

}  // namespace
}  // namespace qlearn::offline
