// One step of DQN (acting, remembering and one update) and one greedy action, at several shapes.
// The transitions are noise, since the work does not depend on them.
#include <algorithm>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include <benchmark/benchmark.h>
#include <hwy/targets.h>

#include "deep/deep.hpp"
#include "qlearn/random.hpp"

namespace qlearn {
namespace {

struct Case {
  std::vector<int> hidden{64, 64};
  int batch = 32;
  int inputs = 4;
  int actions = 2;
  bool double_and_layer_norm = false;
  bool every_default = false;
  bool masked = false;
  std::int64_t disabled_targets = 0;

  Spaces spaces() const {
    Spaces made = Spaces::vector(inputs, actions);
    made.masked = masked;
    return made;
  }

  std::unique_ptr<Learner> learner() const {
    const Settings given{.algo = Algo::dqn,
                         .gamma = 0.99,
                         .epsilon = 0.05,
                         .hidden = hidden,
                         .batch_size = batch,
                         .train_every = 1,
                         .buffer_size = warmup,
                         .warmup = warmup,
                         .n_step = every_default ? 3 : 1,
                         .double_q = double_and_layer_norm,
                         .layer_norm = double_and_layer_norm,
                         .normalize = every_default,
                         .dueling = every_default};
    hwy::DisableTargets(disabled_targets);
    auto made = deep::make_learner(spaces(), deep::choose_settings(given, spaces(), {}), 1);
    hwy::DisableTargets(0);
    return made;
  }

  /// The arithmetic in one update's matrix products.
  double flops() const {
    double weights = 0;
    int width = inputs;
    for (const int next : hidden) weights += std::exchange(width, next) * next;
    weights += width * actions;
    const int products = double_and_layer_norm ? 5 : 4;
    return 2.0 * batch * (products * weights - inputs * hidden.front());
  }

  static constexpr int warmup = 100'000;  // A full buffer, so that sampling misses the cache.
};

void dqn_step(benchmark::State& state, const Case& shape) {
  const auto learner = shape.learner();
  Observations observations(shape.spaces(), 1);
  Outcomes outcomes(shape.spaces(), 1);
  std::vector<Action> actions(1);
  Random random;
  std::ranges::fill(outcomes.next.allowed, 0b101011);
  observations.allowed = outcomes.next.allowed;
  const auto step = [&] {
    for (float& value : outcomes.next.values) value = static_cast<float>(random.uniform(-1, 1));
    outcomes.rewards[0] = observations.values[0];
    learner->observe({observations, actions, outcomes}, {0, 1});
    observations.set(0, outcomes.next[0]);
  };
  for (int i = 0; i < Case::warmup; ++i) {
    actions[0] = i % shape.actions;
    step();
  }
  for ([[maybe_unused]] const auto round : state) {
    learner->act(observations, {0, 1}, actions);
    step();
  }
  constexpr auto rate = benchmark::Counter::kIsIterationInvariantRate;
  state.counters["steps"] = {1, rate};
  state.counters["flops"] = {shape.flops(), rate};
}

void network_act(benchmark::State& state, const Case& shape) {
  const auto policy = shape.learner()->policy();
  const std::vector<float> observation(shape.inputs, 0.5F);
  for ([[maybe_unused]] const auto round : state) {
    benchmark::DoNotOptimize(policy->act(observation));
  }
}

constexpr std::int64_t avx512 = HWY_AVX2 - 1;

BENCHMARK_CAPTURE(dqn_step, 64x64, {});
BENCHMARK_CAPTURE(dqn_step, 64x64_double_layer_norm, {.double_and_layer_norm = true});
BENCHMARK_CAPTURE(dqn_step, 64x64_batch_64, {.batch = 64, .double_and_layer_norm = true});
BENCHMARK_CAPTURE(dqn_step, 64x64_batch_50, {.batch = 50});
BENCHMARK_CAPTURE(dqn_step, 64x64_every_default,
                  {.double_and_layer_norm = true, .every_default = true});
BENCHMARK_CAPTURE(dqn_step, 64x64_3_actions, {.actions = 3});
BENCHMARK_CAPTURE(dqn_step, 64x64_6_actions, {.actions = 6});
BENCHMARK_CAPTURE(dqn_step, 64x64_6_actions_masked, {.actions = 6, .masked = true});
BENCHMARK_CAPTURE(dqn_step, 64x64_18_actions, {.actions = 18});
BENCHMARK_CAPTURE(dqn_step, 100x37, {.hidden = {100, 37}});
BENCHMARK_CAPTURE(dqn_step, 100x37_batch_50_18_actions,
                  {.hidden = {100, 37}, .batch = 50, .actions = 18});
BENCHMARK_CAPTURE(dqn_step, 256x256_batch_64, {.hidden = {256, 256}, .batch = 64});
BENCHMARK_CAPTURE(dqn_step, 200x300_batch_50, {.hidden = {200, 300}, .batch = 50});
BENCHMARK_CAPTURE(dqn_step, 512x512_batch_256, {.hidden = {512, 512}, .batch = 256});
BENCHMARK_CAPTURE(dqn_step, 64x64_no_avx512, {.disabled_targets = avx512});
BENCHMARK_CAPTURE(dqn_step, 256x256_batch_64_no_avx512,
                  {.hidden = {256, 256}, .batch = 64, .disabled_targets = avx512});
BENCHMARK_CAPTURE(network_act, 64x64, {.double_and_layer_norm = true});
BENCHMARK_CAPTURE(network_act, 256x256, {.hidden = {256, 256}, .double_and_layer_norm = true});

}  // namespace
}  // namespace qlearn
