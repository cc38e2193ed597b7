#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "qlearn/random.hpp"
#include "support/helpers.hpp"
#include "worlds/catalog.hpp"
#include "worlds/describe.hpp"
#include "worlds/reach.hpp"
#include "worlds/readers.hpp"

namespace qlearn::worlds {
namespace {

enum Move : Action { up, down, left, right };

WorldSpec maze(std::string_view text, const Settings& settings = {}) {
  return read_maze(text, "m.txt", settings);
}

WorldSpec grid(std::string_view text, const Settings& settings = {}) {
  return read_grid(text, "g.toml", settings);
}

/// The rows as they were read, with a slash after each.
std::string picture(const WorldSpec& spec) {
  const Grid& cells = *spec.spaces.grid;
  std::string text;
  for (int row = 0; row < cells.rows; ++row) {
    text += cells.cells.substr(row * cells.columns, cells.columns) + "/";
  }
  return text;
}

TEST(Maze, AsksForTheShortestWay) {
  const WorldSpec spec = find(QLEARN_SOURCE_DIR "/examples/worlds/maze.txt", {}).value();
  EXPECT_EQ(longest_shortest_way(*spec.model), 28);
  EXPECT_NEAR(optimal_value(spec), -28, 1e-6);
  EXPECT_EQ(spec.traits.time_limit, 0);
  EXPECT_EQ(outcomes_of(spec, "1,1", up), "");
  EXPECT_EQ(outcomes_of(spec, "4,9", down), "1 to 5,9 pays -1 and ends");
}

TEST(Maze, IsReadAsPeopleSaveIt) {
  for (const char* text : {
           "S.#\n#..\n.#G",
           "\uFEFFS.#\r\n#..\r\n.#G\r\n\r\n",
           "s.#\r#..\r.#g\r",
           "S.#\n\n#..\n\n.#G\n",
           "# My maze, 3 by 3\n\n  S.# \n  #..\t\n  .#G\nDrawn on Monday\n",
           "S.\n#..\n.#G",
           "S #\n#\n #G",
           "S . #\n# . .\n.  #  G \n",
           "Maze,,\nS, ., #,\n,,\n#,.,.,\n.,#,G,\n",
           "\"S\";;\"#\"\n#;;\n;#;G\n",
           "S\t\t#\n#\t\t\n\t#\tG\n",
       }) {
    EXPECT_EQ(picture(maze(text)), "S.#/#../.#G/") << text;
  }
  EXPECT_EQ(picture(maze("S  \n## \nG  \n")), "S../##./G../");
  EXPECT_EQ(picture(maze("S   G")), "S...G/");
}

TEST(Maze, TakesAnyLegend) {
  const auto read = [](const char* text, const char* legend) {
    return picture(maze(text, {.legend = legend}));
  };
  EXPECT_EQ(read("a *\n* B", "A=start, B=Goal,*=wall"), "S.#/#.G/");
  EXPECT_EQ(read(" 2  0 -1\n-1  0 10", "2=start,10=goal,-1=wall,0=free"), "S.#/#.G/");
  EXPECT_EQ(read("🐭⬜\uFE0F█\n█⬜🧀", "🐭=start,🧀=goal,█=wall,⬜=free"), "S.#/#.G/");
  EXPECT_EQ(read("S,=\n=,G", ",=free,==wall"), "S.#/#.G/");
  EXPECT_EQ(read("start,,wall\nwall,,exit", "start=start,wall=wall,exit=goal"), "S.#/#.G/");
  EXPECT_THAT([&] { read("S.G", "wall=*"); }, is_refused_with("legend", "wall=*"));
  EXPECT_THAT([&] { read("S.G", "x=wall,x=free"); }, is_refused_with("two meanings"));
}

TEST(Maze, RefusesWhatItWouldHaveToGuess) {
  EXPECT_THAT([] { maze("S.x\n..G"); }, is_refused_with("m.txt, line 1", "'x'", "--legend"));
  EXPECT_THAT([] { maze("S.\nrow two\n.G"); }, is_refused_with("line 2"));
  EXPECT_THAT([] { maze("# # # #\n# S G #\n# # # #"); }, is_refused_with("spaces"));
  EXPECT_THAT([] { maze("S# \n\n #G"); }, is_refused_with("line 2", "empty line"));
  EXPECT_THAT([] { maze(" \n\u00A0\n"); }, is_refused_with("draws no grid"));
  EXPECT_THAT([] { maze("S.."); }, is_refused_with("no goal"));
  EXPECT_THAT([] { maze("S\xFF.G"); }, is_refused_with("UTF-8"));
  EXPECT_THAT([] { maze("SG" + std::string(70'000, '.')); }, is_refused_with("limit"));
}

TEST(Maze, ChecksItsStartAndGoal) {
  EXPECT_THAT([] { maze("S#G"); }, is_refused_with("cannot be reached", "0,0"));
  EXPECT_THAT([] { maze(".#G"); }, is_refused_with("reach"));
  EXPECT_THAT([] { maze("S.G", {.slip = 1}); }, is_refused_with("reach"));
  EXPECT_THAT([] { maze("S#G", {.start = "0,1"}); }, is_refused_with("start 0,1 is a wall"));
  EXPECT_THAT([] { maze("S.G", {.goal = "1,0"}); }, is_refused_with("'1,0'", "'0,2'"));
  EXPECT_THAT([] { maze("S.G", {.goal = "0,0"}); }, is_refused_with("start 0,0 is a goal"));
  EXPECT_EQ(starts_of(maze("..#..G")), "0,3 0.5; 0,4 0.5");
  EXPECT_EQ(picture(maze("S..G", {.start = "0,2", .goal = "0,0"})), "G.S./");
}

TEST(Maze, ReadsMovingAiMaps) {
  const std::string header = "type octile\r\nheight 2\r\nwidth 4\r\nmap\r\n";
  const Settings goal{.goal = "0,0"};
  EXPECT_EQ(picture(maze(header + ".GS.\r\n@OTW\r\n", goal)), "G.../####/");
  EXPECT_THAT([&] { maze(header + "....\n", goal); }, is_refused_with("after 1 rows"));
  EXPECT_THAT([&] { maze(header + "....\n...\n", goal); }, is_refused_with("line 6", "3 cells"));
  EXPECT_THAT([&] { maze(header + "....\n..?.\n", goal); }, is_refused_with("line 6", "'?'"));
  EXPECT_THAT([] { maze("height 9000\nwidth 9000\nmap\n"); }, is_refused_with("limit"));
}

RC_GTEST_PROP(Maze, IsTheSameWhateverSplitsItsCells, (std::uint64_t seed)) {
  Random random(seed);
  const std::string split = *rc::gen::element<std::string>("", " ", ",", ", ", ";", "\t");
  std::string text = "S" + split + "." + split + "G\n";
  std::string expected = "S.G/";
  for (std::uint64_t rows = random.below(5); rows > 0; --rows) {
    for (int column = 0; column < 3; ++column) {
      expected += "#."[random.below(2)];
      text += expected.back() + split;
    }
    text += "\r\n";
    expected += '/';
  }
  RC_ASSERT(picture(maze(text)) == expected);
}

TEST(TomlGrid, GivesTheValuesWorkedOutByHand) {
  const auto from = [](const char* file, const char* start) {
    return optimal_value(
        *find(std::string(QLEARN_SOURCE_DIR "/examples/worlds/") + file, {.start = start}));
  };
  EXPECT_NEAR(from("wall.toml", "0,0"), 72.9, 1e-6);
  EXPECT_NEAR(from("pit.toml", "1,0"), 81, 1e-6);
}

TEST(TomlGrid, HasSlipBumpsAndCliffs) {
  const WorldSpec spec = grid(R"(slip = 0.2
step_reward = -1
blocked = "bump"
map = ["..G", "SC#"]
cells.C = { reward = -100, to_start = true })");
  EXPECT_EQ(outcomes_of(spec, "0,1", right),
            "0.1 to 0,1 pays -1; 0.8 to 0,2 pays -1 and ends; 0.1 to 1,0 pays -100");
  EXPECT_EQ(outcomes_of(spec, "1,0", left), "0.1 to 0,0 pays -1; 0.9 to 1,0 pays -1");
  EXPECT_FALSE(spec.spaces.masked);
}

TEST(TomlGrid, CutsEpisodesOnlyWhereNoCellEndsThem) {
  EXPECT_EQ(grid("map = '.P'\ncells.P.reward = 1").traits.time_limit, 1000);
  EXPECT_EQ(grid("map = '.P'\ncells.P = { reward = 1, end = true }").traits.time_limit, 0);
}

TEST(TomlGrid, IsReadAsPeopleSaveIt) {
  const std::string clean = describe(
      grid("gamma = 0.5\nmap = 'SPG'\n[cells]\nG = {reward = 9, end = true}\nP.reward = -2"));
  for (const char* text : {
           "\uFEFFGamma = '0.5'\r\nMAP = '''\r\n  spg\r\n  '''\r\n[Cells]\r\nG = {Reward = 9, End "
           "= true}\r\nP.reward = -2.0",
           "gamma = 0.5\nmap = 'S 🔥 G'\n[cells]\ng = {reward = 9, end = true}\n'🔥'.reward = -2",
       }) {
    EXPECT_EQ(describe(grid(text)), clean) << text;
  }
}

TEST(TomlGrid, NamesTheLineOfEachFault) {
  const auto reading = [](const std::string& text) { return [=] { grid(text); }; };
  EXPECT_THAT(reading("gamma = 0,9"), is_refused_with("g.toml, line 1", "TOML"));
  EXPECT_THAT(reading("\ngama = 0.9"), is_refused_with("line 2", "Did you mean 'gamma'"));
  EXPECT_THAT(reading("slip = 20"), is_refused_with("line 1", "from 0 to 1"));
  EXPECT_THAT(reading("blocked = 'wall'"), is_refused_with("line 1", "bump"));
  EXPECT_THAT(reading("map = '''\n..G\nABC\n'''"), is_refused_with("line 3", "'A'", "[cells]"));
  EXPECT_THAT(reading("[cells]\nmap = '.G'"), is_refused_with("line 2", "above [cells]"));
  EXPECT_THAT(reading("cells.G.end = 'no'"), is_refused_with("line 1", "true or false"));
  EXPECT_THAT(reading("map = '.G.C'\ncells.C.to_start = true"), is_refused_with("'C'", "start"));
  EXPECT_THAT(reading("gamma = 0.9"), is_refused_with("no map"));
}

TEST(TomlGrid, RefusesDeepNesting) {
  std::string keys = "a";
  for (int i = 0; i < 100'000; ++i) keys += ".a";
  EXPECT_THAT([&] { grid(keys + " = 1"); }, is_refused_with("nested"));
  EXPECT_THAT([&] { grid("[" + keys + "]"); }, is_refused_with("nested"));
  EXPECT_THAT([] { grid("a = " + std::string(100'000, '[')); }, is_refused_with("nested"));
}

}  // namespace
}  // namespace qlearn::worlds
