#include "commands.hpp"

#include <filesystem>
#include <sstream>

#include <nlohmann/json.hpp>

#include "support/helpers.hpp"

namespace qlearn::cli {
namespace {

using testing::HasSubstr;

struct Printed {
  int status;
  std::string out, err;

  nlohmann::json json() const { return nlohmann::json::parse(out); }
};

Printed qlearn_says(const std::vector<std::string>& words) {
  std::ostringstream out;
  std::ostringstream err;
  const int status = run(words, {out, err});
  return {status, out.str(), err.str()};
}

TEST(CommandLine, TrainsShowsAndEvaluatesInJson) {
  const Scratch scratch;
  const auto trained =
      qlearn_says({"train", "corridor", "--out", scratch / "run", "--json"}).json();
  for (const char* key : {"run", "world", "algo", "steps", "updates", "train_seconds",
                          "steps_per_second", "stopped", "warnings"}) {
    EXPECT_TRUE(trained.contains(key)) << key;
  }
  EXPECT_EQ(trained["value"], 90);
  EXPECT_EQ(trained["eval"]["length"], 2);

  EXPECT_EQ(qlearn_says({"show", scratch / "run", "--state", "A", "--json"}).out,
            R"({"states":[{"state":"A","value":90,"action":"right","q":{"right":90}}]})"
            "\n");
  const auto played = qlearn_says({"eval", scratch / "run", "--episodes", "7", "--json"}).json();
  EXPECT_EQ(played["episodes"], 7);
  EXPECT_EQ(played["mean"], 100);
}

TEST(CommandLine, ShowsHowToWriteASwitchAndAList) {
  EXPECT_THAT(qlearn_says({"train", "grid", "--double", "false"}).err,
              testing::HasSubstr("--no-double"));
  EXPECT_THAT(qlearn_says({"train", "grid", "--hidden", "8", "8"}).err,
              testing::HasSubstr("commas"));
}

TEST(CommandLine, ShowsANetworksAllowedActionsOnly) {
  const Scratch scratch;
  qlearn_says({"train", "grid", "--algo", "dqn", "--steps", "10", "--out", scratch / "run"});
  const auto states = qlearn_says({"show", scratch / "run", "--json"}).json()["states"];
  EXPECT_EQ(states.size(), 5);
  EXPECT_EQ(states[0]["q"].size(), 2);
}

TEST(CommandLine, EvaluatesWithTheRunsOwnWorldSettings) {
  const Scratch scratch;
  qlearn_says({"train", scratch.write("maze.txt", "....\n....\n"), "--start", "0,0", "--goal",
               "1,3", "--out", scratch / "run"});
  EXPECT_EQ(qlearn_says({"eval", scratch / "run", "--json"}).json()["length"], 4);
  EXPECT_EQ(qlearn_says({"eval", scratch / "run", "--start", "1,1", "--json"}).json()["length"], 2);
}

TEST(CommandLine, FlagsOverrideTheConfigFile) {
  const Scratch scratch;
  const std::string config =
      scratch.write("c.toml", "world = 'corridor'\ngamma = 0.5\nsteps = 300\n");
  const auto trained = qlearn_says({"train", "--config", config, "--gamma", "0.8", "--out",
                                    scratch / "run", "--json"})
                           .json();
  EXPECT_EQ(trained["steps"], 300);
  EXPECT_EQ(trained["value"], 80);
}

TEST(CommandLine, BadUsageExitsWithTwoAndLeavesNothingBehind) {
  const Scratch scratch;
  const auto expect_refusal = [&](std::vector<std::string> words, const char* message) {
    words.insert(words.end(), {"--out", scratch / "run"});
    const Printed printed = qlearn_says(words);
    EXPECT_EQ(printed.status, 2);
    EXPECT_EQ(printed.out, "");
    EXPECT_THAT(printed.err, HasSubstr(message));
    EXPECT_FALSE(std::filesystem::exists(scratch / "run"));
  };
  expect_refusal({"trian", "grid"}, "Did you mean 'train'?");
  expect_refusal({"train", "grid", "--gama", "1"}, "Did you mean '--gamma'?");
  expect_refusal({"train", "CartPole"}, "Did you mean 'CartPole-v1'?");
  expect_refusal({"train", "grid", "--no-double"}, "algo q does not use double");
  expect_refusal({"train", "grid", "--gamma", "2"}, "between 0 and 1");
  expect_refusal({"train", scratch.write("shut.txt", "S#G\n")}, "reach");
  expect_refusal({"train", "--resume"}, "no run to resume");
}

}  // namespace
}  // namespace qlearn::cli
