// Times the planner, with loading left out. QLEARN_MDPS names a folder of MDP files to add.

#include <cstdlib>
#include <filesystem>
#include <string>

#include <benchmark/benchmark.h>

#include "../tests/plan/models.hpp"
#include "../tests/support/random_model.hpp"
#include "worlds/catalog.hpp"

namespace qlearn::plan {
namespace {

void time_solve(benchmark::State& timer, const Model& model, double gamma) {
  const Spaces spaces = Spaces::finite(model.states(), model.actions());
  Solution solution;
  for ([[maybe_unused]] auto _ : timer) solution = solve(model, spaces, gamma);
  timer.counters["first_value"] = solution.values.front();
  timer.counters["error_bound"] = solution.error_bound;
}

void world(benchmark::State& timer, const char* name, double gamma) {
  time_solve(timer, *worlds::find(name, {}).value().model, gamma);
}

void file(benchmark::State& timer, const char* name, double gamma) {
  const char* folder = std::getenv("QLEARN_MDPS");
  if (folder == nullptr) return timer.SkipWithError("QLEARN_MDPS is not set");
  world(timer, (std::filesystem::path(folder) / name).c_str(), gamma);
}

void sparse(benchmark::State& timer, std::uint32_t ends) {
  const RandomModelShape shape{.states = 100'000,
                               .ends = ends,
                               .actions = 4,
                               .outcomes = 5,
                               .forbidden = 0,
                               .termination = 0};
  time_solve(timer, random_model(0, shape), 0.99);
}

void grid(benchmark::State& timer, const Field& field, double gamma) {
  time_solve(timer, grid_of(field), gamma);
}

BENCHMARK_CAPTURE(world, lake8x8, "FrozenLake8x8-v1", 0.99);
BENCHMARK_CAPTURE(world, taxi, "Taxi-v4", 0.99);
BENCHMARK_CAPTURE(file, riverswim, "riverswim_mdp.csv", 0.99);
BENCHMARK_CAPTURE(file, sepsis, "icu_sepsis.csv", 0.99);
BENCHMARK_CAPTURE(file, sepsis_undiscounted, "icu_sepsis.csv", 1);
BENCHMARK_CAPTURE(sparse, endless, 0);
BENCHMARK_CAPTURE(sparse, with_ends, 1000);
BENCHMARK_CAPTURE(grid, maze512, Field{.rows = 512, .columns = 512, .winding = true}, 1);
BENCHMARK_CAPTURE(grid, slippery1000, Field{1000, 1000, 0.2}, 0.99);
BENCHMARK_CAPTURE(grid, slippery1000_undiscounted, Field{1000, 1000, 0.2}, 1);
BENCHMARK_CAPTURE(grid, icy1000, Field{1000, 1000, 2.0 / 3}, 0.99);
BENCHMARK_CAPTURE(grid, icy1000_undiscounted, Field{1000, 1000, 2.0 / 3}, 1);

}  // namespace
}  // namespace qlearn::plan
