// One whole update of the Nature CNN on 4x84x84 images, from a buffer that no cache holds.
// The frames are noise, since the work does not depend on them.
#include <algorithm>
#include <cstdint>
#include <vector>

#include <benchmark/benchmark.h>

#include "core/fields.hpp"
#include "qlearn/qlearn.hpp"

namespace qlearn {
namespace {

constexpr Image screen{4, 84, 84, 4};

void fill(Agent& agent, int steps) {
  Random random;
  std::vector<std::uint8_t> from(screen.bytes()), next(from);
  for (int step = 0; step < steps; ++step, from = next) {
    const auto newest = std::shift_left(next.begin(), next.end(), screen.frame_bytes());
    std::generate(newest, next.end(), [&] { return random.bits(); });
    agent.observe({from, step % 6, random.uniform(-1, 1), next, step % 500 == 499});
  }
}

void nature_update(benchmark::State& state) try {
  Settings settings{.envs = 1,
                    .threads = state.range(2),
                    .batch_size = state.range(3),
                    .train_every = 0,
                    .precision = static_cast<Precision>(state.range(1)),
                    .device = static_cast<Device>(state.range(0))};
  if (state.range(4) != 0) {
    settings =
        overlay(settings, {.n_step = 1, .double_q = false, .layer_norm = false, .dueling = false});
  }
  Agent agent(Spaces::pixels(screen, 6), settings);
  fill(agent, 20'000);

  const std::vector<std::uint8_t> blank(screen.bytes());
  const int updates = settings.device == Device::cuda ? 512 : 16;
  const auto learn = [&] {
    agent.learn(updates);
    agent.act(blank);  // It waits for a GPU.
  };
  learn();
  while (state.KeepRunningBatch(updates)) learn();
} catch (const InputError& lacking) {
  state.SkipWithError(lacking.what());
}

BENCHMARK(nature_update)
    ->ArgNames({"cuda", "bf16", "threads", "batch", "plain"})
    ->ArgsProduct({{0}, {0, 1}, {1, 2}, {32}, {1, 0}})
    ->ArgsProduct({{1}, {0, 1}, {1}, {32, 512}, {1, 0}})
    ->UseRealTime()
    ->Unit(benchmark::kMicrosecond);

}  // namespace
}  // namespace qlearn
