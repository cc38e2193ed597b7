#include <cmath>
#include <sstream>

#include <fmt/ranges.h>

#include "io/files.hpp"
#include "present/export_policies.hpp"
#include "qlearn/qlearn.hpp"
#include "support/helpers.hpp"

namespace qlearn {
namespace {

using testing::HasSubstr;

std::string exported(const qlearn::Run& run, Format format) {
  const Scratch scratch;
  export_policy(run, format, scratch / "policy");
  return io::read_file(scratch / "policy", 1U << 24U);
}

/// Compiles a C99 program with no library and no warning, and returns what it prints.
std::string output_of(const Scratch& scratch, const std::string& source) {
  scratch.write("main.c", "#include <stdio.h>\n" + source);
  const std::string command =
      fmt::format("cd '{}' && cc -std=c99 -Wall -Wextra -pedantic -Werror main.c && ./a.out > out",
                  scratch / "");
  EXPECT_EQ(std::system(command.c_str()), 0);
  return io::read_file(scratch / "out", 1U << 24U);
}

struct Question {
  State state = 0;
  std::vector<float> values;
  std::vector<int> allowed;  ///< Empty for no mask.
};

/// Every other one is about a state that the world visits, and the rest are from anywhere.
std::vector<Question> questions_for(const Spaces& spaces, const WorldSpec& world) {
  Random random(1);
  std::vector<Question> questions(60);
  const auto opened = world.open ? world.open(1, 1) : nullptr;
  Observations start(spaces, 1);
  for (int i = 0; i < std::ssize(questions); ++i) {
    Question& question = questions[i];
    question.state = spaces.states > 0 ? random.below(spaces.states) : some_keys[i % 5];
    for (int n = 0; n < spaces.size; ++n) question.values.push_back(random.uniform(-3, 3));
    if (opened && i % 2 == 0) {
      opened->reset(0, start);
      question = {start.states[0], start.values};
    }
    if (i % 3 == 0) continue;
    for (Action a = 0; a < spaces.actions; ++a) question.allowed.push_back(random.below(2));
    question.allowed[random.below(spaces.actions)] = 1;
  }
  return questions;
}

std::string c_call(int policy, const Question& question) {
  return fmt::format(
      "  SHOW(p{0}_act({1}, {2}, q), P{0}_ACTIONS);\n", policy,
      question.values.empty() ? fmt::format("{}u", question.state)
                              : fmt::format("(float[]){{{:a}}}", fmt::join(question.values, ",")),
      question.allowed.empty()
          ? "NULL"
          : fmt::format("(unsigned char[]){{{}}}", fmt::join(question.allowed, ",")));
}

void expect_engines_answer(const Policy& policy, const Question& question, std::istream& answers) {
  const int actions = policy.spaces().actions;
  const auto seen = question.values.empty() ? Observation(question.state) : question.values;
  std::vector<float> q(actions);
  policy.q_values(seen, q);
  ActionSet allowed(actions);
  float size = 0;
  for (Action a = 0; a < actions; ++a) {
    if (std::isfinite(q[a])) size = std::max(size, std::abs(q[a]));
    question.allowed.empty() || question.allowed[a] != 0 ? allowed.insert(a)
                                                         : void(q[a] = -INFINITY);
  }
  Action action = -1;
  bool known = false;
  answers >> action >> known;
  ASSERT_EQ(action, policy.act(seen, allowed));
  EXPECT_EQ(known, policy.knows(seen) && std::isfinite(q[action]));
  for (const float value : q) {
    std::string text;
    answers >> text;
    EXPECT_THAT(std::stof(text), testing::FloatNear(value, 1e-5F * size));
  }
}

TEST(CHeader, MatchesTheEngineForEveryKindOfPolicy) {
  const Settings network{.algo = Algo::dqn, .steps = 60, .hidden = {{9, 5}}, .warmup = 50};
  Settings bare = network, linear = network;
  bare.layer_norm = bare.normalize = false;
  linear.hidden.emplace();
  std::vector<std::pair<qlearn::Run, WorldSpec>> cases{{keyed_table(), {}}, {labelled_table(), {}}};
  for (auto [name, settings] : std::vector<std::pair<std::string, Settings>>{
           {"grid", {.steps = 500}},
           {"Blackjack-v1", {.steps = 300}},
           {"CartPole-v1", {.algo = Algo::q, .steps = 500, .bins = {{4}}}},
           {"CartPole-v1", {.algo = Algo::q, .steps = 500, .bins = {{4000, 40, 40, 40}}}},
           {"CartPole-v1", network},
           {"CartPole-v1", bare},
           {"Blackjack-v1", network},
           {"FrozenLake-v1", linear}}) {
    settings.eval_episodes = 1;
    cases.emplace_back(train(name, settings), open_world(name));
  }

  const Scratch scratch;
  std::string includes, calls;
  for (int i = 0; const auto& [run, world] : cases) {
    export_policy(run, Format::c, scratch / fmt::format("p{}.h", i));
    includes += fmt::format("#include \"p{0}.h\"\n#include \"p{0}.h\"\n", i);
    for (const auto& question : questions_for(run.policy->spaces(), world)) {
      calls += c_call(i, question);
    }
    ++i;
  }
  std::istringstream answers(output_of(scratch, includes + R"(
static float q[8];
static void show(int action, int known, int actions) {
  printf("%d %d ", action, known);
  for (int a = 0; a < actions; ++a) printf("%a\n", q[a]);
}
#define SHOW(choice, actions) show(choice.action, choice.known, actions)
int main(void) {
)" + calls + "}\n"));
  for (const auto& [run, world] : cases) {
    SCOPED_TRACE(run.world);
    for (const auto& question : questions_for(run.policy->spaces(), world)) {
      expect_engines_answer(*run.policy, question, answers);
    }
  }
}

TEST(CHeader, KeepsLabelsAsTextAndFlagsWhatItCannotAnswer) {
  const Scratch scratch;
  export_policy(labelled_table(), Format::c, scratch / "2 my-table.h");
  export_policy(train("CartPole-v1", {.steps = 1, .eval_episodes = 1}), Format::c,
                scratch / "net.h");
  const std::string printed = output_of(scratch, R"(
#include "2 my-table.h"
#include "net.h"
int main(void) {
  float q[2];
  for (int s = 0; s < 4; ++s) puts(policy_2_my_table_state_label(s));
  puts(policy_2_my_table_action_label(policy_2_my_table_act(0, NULL, q).action));
  printf("%d", policy_2_my_table_act(0, NULL, q).known);
  printf("%d", policy_2_my_table_act(4, NULL, q).known);
  printf("%d", policy_2_my_table_act(0, (unsigned char[]){0, 0}, q).known);
  printf("%d", net_act((float[]){0, NAN, 0, 0}, NULL, q).known);
}
)");
  const Spaces spaces = labelled_table().policy->spaces();
  EXPECT_EQ(printed, fmt::format("{}\n@go\n1000", fmt::join(spaces.state_labels, "\n")));
}

TEST(CsvExport, KeepsLabelsAsTextAndFlagsUnvisitedStates) {
  EXPECT_EQ(exported(labelled_table(), Format::csv),
            "state,action,value,q_wait,q_@go,support\n"
            "'=1+1,'@go,2,2,2,7\n"
            "\"say \"\"hi\"\", */ ?\?/ \\\",wait,-1.5,-1.5,,1\n"
            "Größe $@,no data,,,,0\n"
            "3,wait,0.25,0.25,0,2\n");
}

TEST(CsvExport, GivesAPlansValuesAndNamesItsEnds) {
  EXPECT_EQ(exported(solve(open_world("corridor")).run, Format::csv),
            "state,action,value,q_left,q_right,support\n"
            "A,right,90,,90,\n"
            "B,right,100,81,100,\n"
            "G,end state,0,,,\n");
}

TEST(CsvExport, GivesTheEdgesOfBins) {
  EXPECT_EQ(exported(binned_table(), Format::csv),
            "heat_from,heat_to,wind speed_from,wind speed_to,action,value,q_0,q_1,support\n"
            ",5,,-0.5,0,1,1,0,1\n"
            ",5,-0.5,0.5,1,2,0,2,2\n"
            ",5,0.5,,no data,,,,0\n"
            "5,,,-0.5,0,4,4,0,4\n"
            "5,,-0.5,0.5,0,5,5,0,5\n"
            "5,,0.5,,0,6,6,0,6\n");
}

TEST(CsvExport, ListsKeyedStatesAndANetworksFiniteOnes) {
  EXPECT_THAT(exported(keyed_table(), Format::csv),
              HasSubstr("\n18446744073709551615,1,2,1,2,3\n"));
  const auto run = train("corridor", {.algo = Algo::dqn, .steps = 1, .eval_episodes = 1});
  EXPECT_THAT(exported(run, Format::csv), HasSubstr("support\nA,right,"));
}

TEST(Export, RefusesACsvOfANetworkOnVectorsAndLeavesNoFile) {
  const Scratch scratch;
  const auto run = train("CartPole-v1", {.steps = 1, .eval_episodes = 1});
  EXPECT_THAT([&] { export_policy(run, Format::csv, scratch / "q.csv"); },
              is_refused_with("onnx or c", "predict"));
  EXPECT_FALSE(std::filesystem::exists(scratch / "q.csv"));
}

TEST(Export, NeverOverwrites) {
  const Scratch scratch;
  const std::string path = scratch.write("mine", "precious");
  EXPECT_THAT([&] { export_policy(keyed_table(), Format::onnx, path); },
              is_refused_with(path, "exists already"));
  EXPECT_EQ(io::read_file(path, 100), "precious");
}

}  // namespace
}  // namespace qlearn
