#include "run/ranking.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include <fmt/format.h>

#include "core/bootstrap.hpp"
#include "run/combinations.hpp"

namespace qlearn::run {
namespace {

constexpr std::int64_t fewest_trusted_seeds = 5;

void doubt_failures(const Sweep& sweep, std::vector<Warning>& doubts) {
  std::vector<const SeedRun*> failed;
  const auto look_through = [&](const Seeds& seeds) {
    for (const SeedRun& run : seeds.runs) {
      if (!run.error.empty()) failed.push_back(&run);
    }
  };
  std::ranges::for_each(sweep.ranking, look_through);
  if (sweep.winner) look_through(*sweep.winner);
  if (failed.empty()) return;
  doubts.push_back(
      {"runs-failed",
       fmt::format("{} run{} failed, and the scores are of the others only. Resume to try again. "
                   "In {}: {}",
                   failed.size(), failed.size() == 1 ? "" : "s", failed[0]->folder,
                   failed[0]->error)});
}

/// Each kind of warning once, with the count of the runs that gave it.
void pass_on_warnings(const Seeds& seeds, std::vector<Warning>& doubts) {
  std::map<std::string, std::vector<std::string>> messages;
  for (const SeedRun& run : seeds.runs) {
    for (const auto& [code, message] : run.warnings)
      messages[code].push_back(fmt::format("{}: {}", run.folder, message));
  }
  for (const auto& [code, all] : messages) {
    doubts.push_back({code, fmt::format("In {} of {} runs, as in {}", all.size(), seeds.runs.size(),
                                        all.front())});
  }
}

}  // namespace

std::int64_t count_finished(const Seeds& seeds) {
  return std::ranges::count_if(seeds.runs, [](const SeedRun& run) { return run.mean.has_value(); });
}

void summarise(Seeds& seeds) {
  std::vector<double> scores, steps;
  for (const SeedRun& run : seeds.runs) {
    if (!run.mean) continue;
    scores.push_back(*run.mean);
    steps.push_back(static_cast<double>(run.steps));
  }
  if (scores.empty()) return;
  const auto [low, high] = bootstrap_interval(scores);
  seeds.iqm = interquartile_mean(scores);
  seeds.low = low;
  seeds.high = high;
  seeds.steps = interquartile_mean(steps);
}

void rank(std::vector<Seeds>& ranking) {
  std::ranges::stable_sort(ranking, std::greater(), [](const Seeds& seeds) {
    return std::tuple(count_finished(seeds), seeds.iqm, -seeds.steps);
  });
  for (Seeds& seeds : ranking) seeds.is_leader = seeds.iqm && seeds.high >= ranking.front().low;
}

std::vector<Warning> doubts_about(const Sweep& sweep) {
  std::vector<Warning> doubts;
  doubt_failures(sweep, doubts);
  if (sweep.interrupted) return doubts;

  const Seeds& best = sweep.ranking.front();
  if (const std::int64_t count = count_finished(best); count < fewest_trusted_seeds) {
    doubts.push_back(
        {"few-seeds", fmt::format("{} run{} too few for the interval to be trusted. Resume with "
                                  "seeds of {} or more.",
                                  count, count == 1 ? " is" : "s are", fewest_trusted_seeds)});
  }
  if (const auto leaders = std::ranges::count(sweep.ranking, true, &Seeds::is_leader);
      leaders > 1) {
    doubts.push_back(
        {"too-close",
         fmt::format("{} combinations cannot be told apart, so {} may lead by luck. Resume with "
                     "more seeds, or take any of them.",
                     leaders, label_of(best.varied))});
  }
  pass_on_warnings(sweep.winner ? *sweep.winner : best, doubts);
  return doubts;
}

}  // namespace qlearn::run
