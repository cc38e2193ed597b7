#include <string>

#include <gmock/gmock.h>

#include "core/fields.hpp"
#include "deep/deep.hpp"
#include "support/helpers.hpp"

namespace qlearn::deep {
namespace {

Settings choose(const Settings& given, const Spaces& spaces = Spaces::vector(4, 2)) {
  return choose_settings(overlay({.algo = Algo::dqn, .gamma = 0.99}, given), spaces, {});
}

TEST(NetworkSettings, AreCompleteValidAndStable) {
  const Settings chosen = choose({.explore = Explore::automatic});
  EXPECT_EQ(chosen.explore, Explore::epsilon);
  EXPECT_EQ(chosen.epsilon, Schedule(1, 0.05, 10'000));
  EXPECT_EQ(chosen.envs, 1);
  EXPECT_EQ(chosen.eval_every, 2'500);
  EXPECT_NO_THROW(check(chosen));
  EXPECT_EQ(choose(chosen), chosen);
}

TEST(NetworkSettings, UseSeveralStepsOnlyWhereLittleIsRandom) {
  EXPECT_EQ(choose({}).n_step, 3);
  EXPECT_EQ(choose({.epsilon = 0.1}).n_step, 3);
  EXPECT_EQ(choose({.explore = Explore::greedy}).n_step, 3);
  EXPECT_EQ(choose({.epsilon = 0.3}).n_step, 1);
  EXPECT_EQ(choose({.explore = Explore::random}).n_step, 1);
  EXPECT_EQ(choose({.explore = Explore::boltzmann}).n_step, 1);
  EXPECT_EQ(choose({.explore = Explore::random, .n_step = 5}).n_step, 5);
}

TEST(NetworkSettings, RefuseWhatOnlyATableCanDo) {
  EXPECT_THAT([] { choose({.explore = Explore::ucb}); }, is_refused_with("ucb", "table"));
  EXPECT_THAT([] { choose({}, Spaces::keyed(2)); }, is_refused_with("keyed", "algo q"));
  Spaces large = Spaces::finite(1'000'000, 4);
  EXPECT_THAT([&] { choose({}, large); }, is_refused_with("1,000,000 one-hot", "algo q"));
  large.factors = {1000, 1000};
  EXPECT_NO_THROW(choose({}, large));
}

/// The word after the last `name` in the refusal of these settings.
std::string suggested(const std::string& name, const Settings& given, const Spaces& spaces) {
  try {
    choose(given, spaces);
  } catch (const InputError& error) {
    const std::string message = error.what();
    EXPECT_THAT(message, testing::EndsWith("would fit"));
    const std::size_t start = message.rfind(name) + name.size() + 1;
    return message.substr(start, message.find(' ', start) - start);
  }
  return "not refused";
}

TEST(NetworkSettings, ABufferLargerThanMemoryIsRefusedWithASizeThatFits) {
  const Spaces spaces = Spaces::vector(10'000, 2);
  Settings settings{.buffer_size = 4'000'000'000};
  settings.set("buffer_size", suggested("buffer_size", settings, spaces));
  EXPECT_NO_THROW(choose(settings, spaces));
}

TEST(NetworkSettings, ANetworkLargerThanMemoryIsRefusedWithASizeThatFits) {
  const Spaces spaces = Spaces::vector(4, 2);
  Settings settings{.hidden = std::vector(2000, 16'384)};
  settings.set("hidden", suggested("hidden", settings, spaces));
  EXPECT_NO_THROW(choose(settings, spaces));
}

}  // namespace
}  // namespace qlearn::deep
