#include "core/fields.hpp"

#include "core/text.hpp"
#include "support/helpers.hpp"

namespace qlearn {
namespace {

Settings with(std::string_view name, std::string_view text) {
  Settings settings;
  settings.set(name, text);
  return settings;
}

TEST(Settings, AreReadAsUsersTypeThem) {
  EXPECT_EQ(with("steps", "1e6").steps, 1'000'000);
  EXPECT_EQ(with("batch-size", " 1_024 ").batch_size, 1024);
  EXPECT_EQ(with("algo", "Double_Q").algo, Algo::double_q);
  EXPECT_EQ(with("hidden", "64x32").hidden, (std::vector{64, 32}));
  EXPECT_EQ(with("epsilon", "1:0.05:10000").epsilon, Schedule(1, 0.05, 10'000));
  EXPECT_EQ(with("alpha", "visits:0.6").alpha, Alpha::visits(0.6));
}

TEST(Settings, BadValuesAreRefusedByName) {
  EXPECT_THAT([] { with("gama", "1"); }, is_refused_with("'gama'", "Did you mean 'gamma'?"));
  EXPECT_THAT([] { with("gamma", "1.5"); }, is_refused_with("gamma must be between 0 and 1"));
  EXPECT_THAT([] { with("gamma", "nan"); }, is_refused_with("gamma must be a number"));
  EXPECT_THAT([] { with("steps", "2.5"); }, is_refused_with("a whole number"));
  EXPECT_THAT([] { with("algo", "ppo"); }, is_refused_with("one of q, double-q"));
  EXPECT_THAT([] { check({.gamma = NAN}); }, is_refused_with("gamma"));
}

TEST(Settings, OneThatWouldBeIgnoredIsRefused) {
  EXPECT_THAT([] { check({.algo = Algo::q, .batch_size = 8}); },
              is_refused_with("algo q does not use batch_size"));
  EXPECT_THAT([] { check({.explore = Explore::greedy, .epsilon = 0.1}); },
              is_refused_with("explore greedy does not use epsilon"));
}

TEST(Settings, EveryAlgorithmsDefaultsPassTheChecksAndReadBack) {
  for (std::size_t algo = 0; algo < choices(Algo{}).size(); ++algo) {
    const Settings full = with_defaults({.algo = static_cast<Algo>(algo)});
    check(full);
    Settings copy;
    for (const Field& field : fields()) {
      if (const auto text = field.text(full)) field.read(copy, *text);
    }
    EXPECT_TRUE(copy == full);
  }
}

TEST(Text, FoldsCaseAndUnicodeSpellings) {
  EXPECT_EQ(folded("Cafe\u0301"), folded("CAF\u00C9"));
  EXPECT_EQ(folded("\uFF21b"), "ab");
}

TEST(Schedule, MovesInAStraightLineAndThenStays) {
  const Schedule schedule(1, 0.5, 100);
  EXPECT_EQ(schedule.at(0), 1);
  EXPECT_EQ(schedule.at(50), 0.75);
  EXPECT_EQ(schedule.at(1000), 0.5);
}

}  // namespace
}  // namespace qlearn
