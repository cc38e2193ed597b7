// Steps per second of each table learner, through the whole training loop.
#include <string>

#include <benchmark/benchmark.h>

#include "core/fields.hpp"
#include "qlearn/qlearn.hpp"

namespace qlearn {
namespace {

void train_table(benchmark::State& state, const char* name) {
  const WorldSpec world = open_world(name);
  const Settings settings{
      .algo = static_cast<Algo>(state.range(0)), .steps = 2'000'000, .epsilon = 0.1, .alpha = 0.1};
  for ([[maybe_unused]] const auto iteration : state)
    state.SetIterationTime(train(world, settings).result->train_seconds);
  state.SetItemsProcessed(state.iterations() * *settings.steps);
  state.SetLabel(std::string(name_of(*settings.algo)));
}

void for_each_table_algo(benchmark::internal::Benchmark* benchmark) {
  for (std::size_t algo = 0; algo < choices(Algo{}).size(); ++algo) {
    if (is_table(static_cast<Algo>(algo))) benchmark->Arg(static_cast<std::int64_t>(algo));
  }
  benchmark->UseManualTime()->Unit(benchmark::kMillisecond);
}

BENCHMARK_CAPTURE(train_table, lake8x8, "FrozenLake8x8-v1")->Apply(for_each_table_algo);
BENCHMARK_CAPTURE(train_table, taxi, "Taxi-v4")->Apply(for_each_table_algo);

}  // namespace
}  // namespace qlearn
