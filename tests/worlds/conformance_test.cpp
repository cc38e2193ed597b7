#include <algorithm>
#include <cctype>
#include <cmath>
#include <filesystem>
#include <vector>

#include "qlearn/random.hpp"
#include "support/helpers.hpp"
#include "worlds/catalog.hpp"
#include "worlds/model.hpp"

namespace qlearn::worlds {
namespace {

std::vector<std::string> all_worlds() {
  std::vector<std::string> names;
  for (const BuiltIn& world : built_in()) names.emplace_back(world.name);
  for (const auto& file :
       std::filesystem::directory_iterator(QLEARN_SOURCE_DIR "/examples/worlds")) {
    names.push_back(file.path());
  }
  std::ranges::sort(names);
  return names;
}

struct Transition {
  State state, next;
  Action action;
  float reward;
  End end;
  std::vector<float> values;
  std::vector<Mask::Word> allowed;

  bool operator==(const Transition&) const = default;
};

/// Plays allowed actions at random, in a count of lanes that no batch size divides.
struct Player {
  static constexpr int lanes = 7;

  Player(const WorldSpec& spec, std::uint64_t seed)
      : spaces(spec.spaces), world(spec.open(lanes, seed)), now(spaces, lanes) {
    for (int lane = 0; lane < lanes; ++lane) world->reset(lane, now);
  }

  std::vector<Transition> play(int rounds) {
    std::vector<Transition> played;
    std::vector<Action> actions(lanes);
    Outcomes outcomes(spaces, lanes);
    for (int round = 0; round < rounds; ++round) {
      for (int lane = 0; lane < lanes; ++lane) actions[lane] = pick(now.mask(lane));
      world->step(actions, outcomes);
      for (int lane = 0; lane < lanes; ++lane) {
        const auto values = outcomes.next.values_of(lane);
        const auto allowed = outcomes.next.allowed_of(lane);
        spaces.check(outcomes.next[lane]);
        played.push_back({now.states[lane], outcomes.next.states[lane], actions[lane],
                          outcomes.rewards[lane], outcomes.ends[lane],
                          std::vector(values.begin(), values.end()),
                          std::vector(allowed.begin(), allowed.end())});
        now.set(lane, outcomes.next[lane], outcomes.next.mask(lane));
        if (outcomes.ends[lane] != End::none) world->reset(lane, now);
      }
    }
    return played;
  }

  /// Throws if the mask allows nothing.
  Action pick(Mask mask) {
    std::vector<Action> allowed;
    for (Action action = 0; action < spaces.actions; ++action) {
      if (mask.allows(action)) allowed.push_back(action);
    }
    return allowed.at(random.below(allowed.size()));
  }

  Spaces spaces;
  std::unique_ptr<World> world;
  Observations now;
  Random random;
};

class EveryWorld : public testing::TestWithParam<std::string> {
 protected:
  const WorldSpec spec_ = find(GetParam(), {}).value();
};

TEST_P(EveryWorld, DescribesItself) {
  EXPECT_EQ(spec_.name, GetParam());
  EXPECT_NO_THROW(spec_.spaces.check());
  EXPECT_THAT(spec_.traits.gamma, testing::AllOf(testing::Gt(0), testing::Le(1)));
  for (State state = 0; state < spec_.spaces.states; ++state) {
    ASSERT_EQ(spec_.spaces.find_state(spec_.spaces.state_label(state)), state);
  }
}

TEST_P(EveryWorld, StaysWithinWhatItDeclares) {
  for (const Transition& step : Player(spec_, 1).play(100)) {
    ASSERT_TRUE(step.end == End::none || step.end == End::terminated);
    ASSERT_TRUE(std::isfinite(step.reward));
    if (const auto best = spec_.traits.best_reward) {
      ASSERT_LE(step.reward, step.end == End::none ? best->going_on : best->last);
    }
    for (std::size_t i = 0; i < step.values.size(); ++i) {
      ASSERT_EQ(step.values[i],
                std::clamp(step.values[i], spec_.spaces.low[i], spec_.spaces.high[i]));
    }
    if (spec_.model == nullptr) continue;
    const auto known = spec_.model->outcomes(step.state, step.action);
    ASSERT_TRUE(!spec_.traits.deterministic || known.size() == 1);
    ASSERT_TRUE(std::ranges::any_of(known, [&](const Model::Outcome& outcome) {
      return outcome.next == step.next && static_cast<float>(outcome.reward) == step.reward &&
             outcome.terminated == (step.end == End::terminated);
    }));
    const Mask mask = step.allowed.empty() ? Mask() : Mask(step.allowed.data());
    for (Action action = 0; action < spec_.spaces.actions && step.end == End::none; ++action) {
      ASSERT_EQ(mask.allows(action), spec_.model->allows(step.next, action));
    }
  }
}

TEST_P(EveryWorld, IsFixedByItsSeed) {
  const auto played = Player(spec_, 1).play(30);
  EXPECT_TRUE(played == Player(spec_, 1).play(30));
  const bool has_chance =
      !spec_.traits.deterministic || spec_.model == nullptr || spec_.model->starts().size() > 1;
  EXPECT_EQ(played != Player(spec_, 2).play(30), has_chance);
}

TEST_P(EveryWorld, GoesOnFromWhereItWasSaved) {
  Player first(spec_, 1);
  first.play(13);
  Archive saved;
  ASSERT_TRUE(first.world->keep(saved));

  Player second(spec_, 2);
  Archive restoring(saved.entries());
  second.world->keep(restoring);
  second.now = first.now;
  second.random = first.random;
  EXPECT_TRUE(first.play(30) == second.play(30));
}

TEST_P(EveryWorld, RefusesASettingThatItCannotUse) {
  EXPECT_THAT([] { find(GetParam(), {.start = "nowhere"}); }, is_refused_with("start"));
}

INSTANTIATE_TEST_SUITE_P(Conformance, EveryWorld, testing::ValuesIn(all_worlds()),
                         [](const auto& world) {
                           std::string name = std::filesystem::path(world.param).filename();
                           std::erase_if(name, [](char c) { return std::isalnum(c) == 0; });
                           return name;
                         });

}  // namespace
}  // namespace qlearn::worlds
