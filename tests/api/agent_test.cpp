#include <array>
#include <cmath>
#include <thread>

#include "core/fields.hpp"
#include "qlearn/qlearn.hpp"
#include "support/helpers.hpp"
#include "support/network_variants.hpp"

namespace {
thread_local std::int64_t allocations = 0;
}  // namespace

// Every allocation is counted: by the sanitizer's hook, or else on its way into the C library.
extern "C" {
#ifndef __has_feature
#define __has_feature(feature) 0
#endif
#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
void __sanitizer_malloc_hook(const volatile void* /*memory*/, std::size_t /*bytes*/) {
  ++allocations;
}
#else
void* __libc_malloc(std::size_t bytes);
void* __libc_memalign(std::size_t alignment, std::size_t bytes);

void* malloc(std::size_t bytes) noexcept {
  ++allocations;
  return __libc_malloc(bytes);
}

void* aligned_alloc(std::size_t alignment, std::size_t bytes) noexcept {
  ++allocations;
  return __libc_memalign(alignment, bytes);
}
#endif
}

namespace qlearn {
namespace {

using testing::ElementsAre;
using testing::FloatNear;

std::vector<float> q_of(Agent& agent, Observation observation) {
  std::vector<float> q(agent.spaces().actions);
  agent.q_values(observation, q);
  return q;
}

TEST(Agent, BootstrapsUnlessTerminated) {
  Agent agent(Spaces::finite(3, 4), {.gamma = 0.9, .alpha = 1.0});
  agent.observe({1, 0, 10, 2, true});
  agent.observe({0, 0, 1, 1});
  agent.observe({0, 1, 1, 1, false, true});
  agent.observe({0, 2, 1, 1, true, false});
  agent.observe({0, 3, 1, 1, true, true});
  EXPECT_THAT(q_of(agent, 0), ElementsAre(10, 10, 1, 1));
}

TEST(Agent, MasksHoldInActingAndInTheTarget) {
  Agent agent(Spaces::keyed(3), {.gamma = 0.5, .epsilon = 1.0, .alpha = 1.0});
  const State far = 0xfedcba9876543210U;
  const std::array rewards{-5, -2, 9};
  for (Action a = 0; a < 3; ++a) agent.observe({far, a, 1.0 * rewards[a], 0, true});
  const ActionSet first_two(3, {0, 1});
  agent.observe({.from = 7, .action = 0, .reward = 0, .next = far, .next_allowed = first_two});
  EXPECT_EQ(q_of(agent, 7)[0], -1);
  EXPECT_EQ(agent.act(far), 2);
  EXPECT_EQ(agent.act(far, first_two), 1);
  for (int i = 0; i < 50; ++i) EXPECT_LT(agent.explore(far, first_two), 2);
}

/// Two-step episodes: 0, 1, end pays 1 and 1, and 2, 3, end pays -1 and -1.
constexpr std::array<Transition (*)(), 4> steps{
    [] { return Transition{0, 0, 1, 1}; }, [] { return Transition{1, 0, 1, 4, true}; },
    [] { return Transition{2, 0, -1, 3}; }, [] { return Transition{3, 0, -1, 4, true}; }};

Agent three_step_network() {
  return Agent(Spaces::finite(5, 1), {.algo = Algo::dqn,
                                      .gamma = 1,
                                      .hidden = {{16}},
                                      .batch_size = 16,
                                      .learning_rate = 0.01,
                                      .train_every = 0,
                                      .target_every = 20,
                                      .n_step = 3});
}

TEST(Agent, StreamsKeepTheirEpisodesApart) {
  Agent agent = three_step_network();
  for (const int step : {0, 2, 1, 3}) agent.observe(steps[step](), step / 2);
  agent.learn(500);
  EXPECT_THAT(q_of(agent, 0), ElementsAre(FloatNear(2, 0.1)));
  EXPECT_THAT(q_of(agent, 2), ElementsAre(FloatNear(-2, 0.1)));
}

TEST(Agent, AStepFromElsewhereBeginsANewEpisode) {
  Agent agent = three_step_network();
  for (const int step : {0, 2, 3, 1}) agent.observe(steps[step]());
  agent.learn(500);
  EXPECT_THAT(q_of(agent, 0), ElementsAre(FloatNear(2, 0.1)));
}

TEST(Agent, RemembersAnObservationThatTheStepOverwrites) {
  Spaces spaces = Spaces::vector(1, 1);
  spaces.low = {0};
  spaces.high = {2};
  Agent agent(spaces, {.alpha = 1.0, .bins = {{2}}});
  std::array seen{0.5F};
  const Action action = agent.explore(seen);
  seen[0] = 1.5;
  agent.observe({seen, action, 7, seen, true});
  EXPECT_EQ(q_of(agent, std::array{0.5F})[0], 7);
  EXPECT_EQ(q_of(agent, seen)[0], 0);
}

TEST(Agent, GoesOnFromASavedRun) {
  const Scratch scratch;
  save(solve(open_world("corridor")).run, scratch / "solved");
  Agent agent(load(scratch / "solved"), {.alpha = 0.5});
  EXPECT_EQ(q_of(agent, 0)[1], 90);
  agent.observe({1, 1, 200, 2, true});
  save(agent.run(), scratch / "more");
  Agent again(load(scratch / "more"));
  EXPECT_EQ(q_of(again, 0)[1], 90);
  EXPECT_EQ(q_of(again, 1)[1], 150);
}

TEST(Agent, APolicyIsASnapshotForManyThreads) {
  Agent agent(Spaces::finite(2, 2), {.alpha = 1.0});
  agent.observe({0, 1, 1, 1, true});
  const auto policy = agent.policy();
  std::jthread reader([&] { EXPECT_EQ(policy->act(0), 1); });
  agent.observe({0, 0, 5, 1, true});
  EXPECT_EQ(policy->act(0), 1);
  EXPECT_EQ(agent.act(0), 0);
}

TEST(Agent, ActsObservesAndLearnsWithoutAllocating) {
  auto learners = network_variants();
  for (auto& [name, settings] : learners) settings.buffer_size = 70;
  for (std::size_t index = 0; index < choices(Algo{}).size(); ++index) {
    const auto algo = static_cast<Algo>(index);
    if (is_table(algo)) learners[std::string(name_of(algo))] = {.algo = algo};
  }
  for (const auto& [name, settings] : learners) {
    const Algo algo = *settings.algo;
    const std::int64_t at_first = allocations;
    Agent agent(Spaces::finite(6, 3), settings);
    ASSERT_GT(allocations, at_first);

    const ActionSet allowed(3, {0, 2});
    std::array<State, 2> states{};
    std::array<float, 3> q{};
    const auto play = [&](int rounds) {
      for (int step = 0; step < 2 * rounds; ++step) {
        const int stream = step % 2;
        const State from = states[stream];
        const Action action = agent.explore(from, allowed, stream);
        const State next = std::min<State>(from + 1 + action / 2, 5);
        agent.observe({from, action, 1, next, next == 5, false, allowed}, stream);
        states[stream] = next % 5;
        agent.learn(1);
        agent.q_values(agent.act(from), q);
      }
    };
    // A learned model grows until it has met each outcome.
    if (algo == Algo::dyna_q || algo == Algo::prioritized_sweeping) play(2000);
    const std::int64_t before = allocations;
    play(is_table(algo) ? 5000 : 200);
    EXPECT_EQ(allocations - before, 0) << name;
  }
}

TEST(Agent, NamesEachFault) {
  Agent agent(Spaces::finite(3, 2), {.envs = 2});
  EXPECT_THAT([&] { agent.act(3); }, is_refused_with("state 3"));
  EXPECT_THAT([&] { agent.explore(1, ActionSet(2)); }, is_refused_with("no action", "state 1"));
  EXPECT_THAT([&] { agent.explore(1, {}, 2); }, is_refused_with("stream 2", "envs"));
  EXPECT_THAT([&] { agent.observe({0, 2, 0, 1}); }, is_refused_with("action 2"));
  EXPECT_THAT([&] { agent.observe({0, 0, 1e300, 1}); }, is_refused_with("reward", "finite"));
  agent.explore(1, ActionSet(2, {1}));
  EXPECT_THAT([&] { agent.observe({1, 0, 0, 2}); }, is_refused_with("did not allow"));
  EXPECT_THAT([] { Agent(Spaces::finite(3, 2), {.steps = 5}); }, is_refused_with("steps"));
  Agent network(Spaces::vector(2, 2));
  EXPECT_THAT([&] { network.act(std::array{0.0F, NAN}); }, is_refused_with("number 1", "finite"));
  EXPECT_THAT([&] { network.act(std::array{0.0F}); }, is_refused_with("1 numbers"));
}

}  // namespace
}  // namespace qlearn
