#include "run/settings_file.hpp"

#include "support/helpers.hpp"

namespace qlearn::run {
namespace {

TEST(SettingsFile, ReadsBackWhatItWrote) {
  const SettingsFile file{"a \"quoted\"\\ ä\n.txt",
                          {.algo = Algo::dqn,
                           .gamma = 1,
                           .seed = INT64_MAX,
                           .epsilon = Schedule(1, 0.1, 50),
                           .initial_q = 1e21,
                           .hidden = {{3, 5}},
                           .learning_rate = 1e-5,
                           .double_q = false,
                           .start = "7"}};
  const SettingsFile copy = SettingsFile::parse(file.toml(), "x.toml");
  EXPECT_EQ(copy.world, file.world);
  EXPECT_TRUE(copy.settings == file.settings);
}

TEST(SettingsFile, TakesListsDashesAndCapitals) {
  const auto file = SettingsFile::parse(
      "\xEF\xBB\xBFhidden = [8, 4]\r\n\r\nBatch-Size = 16\r\nstart = [1, 2]\r\n", "x.toml");
  EXPECT_TRUE(file.settings == (Settings{.hidden = {{8, 4}}, .batch_size = 16, .start = "1,2"}));
}

TEST(SettingsFile, NamesTheLineOfAFault) {
  EXPECT_THAT([] { SettingsFile::parse("seed = 1\ngama = 1\n", "x.toml"); },
              is_refused_with("x.toml:2", "'gamma'"));
  EXPECT_THAT([] { SettingsFile::parse("[gamma]\nx = 1\n", "x.toml"); },
              is_refused_with("x.toml:1", "section"));
}

}  // namespace
}  // namespace qlearn::run
