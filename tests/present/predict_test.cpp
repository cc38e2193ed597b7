#include <sstream>

#include "commands.hpp"
#include "io/files.hpp"
#include "present/export_policies.hpp"
#include "qlearn/qlearn.hpp"
#include "support/helpers.hpp"

namespace qlearn {
namespace {

using testing::EndsWith;
using testing::HasSubstr;
using testing::StartsWith;

std::string predicted(const qlearn::Run& run, std::string_view states) {
  const Scratch scratch;
  std::ostringstream out;
  predict(run, scratch.write("in.csv", states), out);
  return out.str();
}

auto predicting(const qlearn::Run& run, std::string_view states) {
  return [=] { predicted(run, states); };
}

TEST(Predict, KeepsEachRowAndSaysNoDataInPlaceOfAGuess) {
  EXPECT_EQ(predicted(labelled_table(), "id,State,note\n1,=1+1,=cmd\n2,größe $@\n3,3.0,x\n"),
            "id,State,note,action,value,q_wait,q_@go,support\n"
            "1,'=1+1,'=cmd,'@go,2,2,2,7\n"
            "2,größe $@,,no data,,,,0\n"
            "3,3.0,x,wait,0.25,0.25,0,2\n");
  EXPECT_EQ(predicted(keyed_table(), "18446744073709551615\n8\n"),
            "state,action,value,q_0,q_1,support\n"
            "18446744073709551615,1,2,1,2,3\n"
            "8,no data,,,,0\n");
}

TEST(Predict, ReadsAnExportAndNamesItsOwnColumnsApart) {
  EXPECT_EQ(predicted(labelled_table(), "state,action\n'=1+1,wait\n"),
            "state,action,policy_action,value,q_wait,q_@go,support\n"
            "'=1+1,wait,'@go,2,2,2,7\n");
}

TEST(Predict, TakesAGridsStateAsOneCellOrTwo) {
  const auto run = solve(open_world("grid")).run;
  for (const char* states : {"state\n\"1,2\"\n", "\"(1, 2)\"", "1,2", "row,col\n1,2", "x;y\n2;1",
                             "Column,id,Row\n2.0,7,1.0", ",0,1\n5,1,2"}) {
    EXPECT_THAT(predicted(run, states), EndsWith(",up,100,100,,81,,\n")) << states;
  }
}

TEST(Predict, MatchesNumbersByNameOrByPosition) {
  for (const char* states : {"heat,wind speed\n2.5,0\n", "Wind_Speed,id,HEAT\n0,9,2.5", "2.5,0",
                             "a,b\n2.5,0", "heat;wind speed\r\n2,5;0\r\n", ",a,b\n9,2.5,0"}) {
    EXPECT_THAT(predicted(binned_table(), states), EndsWith(",1,2,0,2,2\n")) << states;
  }
  EXPECT_THAT(predicted(binned_table(), "9,0"), StartsWith("heat,wind speed,action,"));
}

TEST(Predict, RefusesWhatItWouldHaveToGuessAt) {
  const auto bins = binned_table();
  EXPECT_THAT(predicting(bins, ""), is_refused_with("is empty"));
  EXPECT_THAT(predicting(bins, "1,2,3"), is_refused_with("which of the 3", "'heat', 'wind speed'"));
  EXPECT_THAT(predicting(bins, "wind,heat\n1,2"), is_refused_with("no column 'wind speed'"));
  EXPECT_THAT(predicting(bins, "heat,heat,wind speed\n1,2,3"), is_refused_with("two columns"));
  EXPECT_THAT(predicting(bins, "1,2\n3,nan"), is_refused_with("line 2", "wind speed", "'nan'"));
  EXPECT_THAT(predicting(bins, "nan,nan\n1,2"), is_refused_with("line 1", "'nan'"));
  EXPECT_THAT(predicting(bins, "1,2\n3,1e39"), is_refused_with("line 2", "too large"));
  EXPECT_THAT(predicting(bins, "1,2\n1,2\n3,4,5"), is_refused_with("line 3", "3 cells"));
  EXPECT_THAT(predicting(labelled_table(), "state\n3\n4"),
              is_refused_with("line 3", "no state '4'"));
  EXPECT_THAT(predicting(labelled_table(), "stock\n3"), is_refused_with("header", "'state'"));
}

TEST(Predict, RunsFromTheCommandLineBesideExport) {
  const Scratch scratch;
  const std::string run = scratch / "run", states = scratch.write("in.csv", "7\n8\n");
  save(keyed_table(), run);
  std::ostringstream out, err;
  const auto status = [&](const std::vector<std::string>& words) {
    return cli::run(words, {out, err});
  };
  EXPECT_EQ(status({"predict", run, states, "--out", scratch / "out.csv", "--json"}), 0);
  EXPECT_THAT(out.str(), EndsWith("\"rows\":2,\"no_data\":1,\"outside\":0}\n"));
  EXPECT_THAT(err.str(), HasSubstr("1 of the 2 rows"));
  EXPECT_THAT(io::read_file(scratch / "out.csv", 1000), HasSubstr("\n7,0,4,4,3,2\n"));
  EXPECT_EQ(status({"predict", run, states, "--out", states}), 2);
  EXPECT_EQ(io::read_file(states, 1000), "7\n8\n");

  EXPECT_EQ(status({"export", run, "--out", scratch / "p.h"}), 0);
  EXPECT_THAT(io::read_file(scratch / "p.h", 10'000), HasSubstr("p_choice p_act("));
  EXPECT_EQ(status({"export", run, "--out", scratch / "p.bin"}), 2);
  EXPECT_THAT(err.str(), HasSubstr("Add --format"));
}

}  // namespace
}  // namespace qlearn
