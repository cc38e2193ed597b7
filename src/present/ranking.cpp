#include "present/ranking.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "core/text.hpp"
#include "run/combinations.hpp"
#include "run/ranking.hpp"

namespace qlearn::present {
namespace {

std::string interval_of(const Seeds& seeds) {
  if (!seeds.iqm || !std::isfinite(seeds.low)) return "-";
  return fmt::format("{:.4g} to {:.4g}", seeds.low, seeds.high);
}

std::string overall_score(const Seeds& seeds, std::string_view kind_of_seed) {
  const std::int64_t count = run::count_finished(seeds);
  if (count == 0) return "No run finished.\n";
  return fmt::format(
      "Interquartile mean return {:.6g}{} over {} {}{}.\n", *seeds.iqm,
      seeds.low < seeds.high && count > 1 ? " (95% interval " + interval_of(seeds) + ")" : "",
      with_commas(count), kind_of_seed, count == 1 ? "" : "s");
}

std::string seed_rows(const Seeds& seeds) {
  constexpr std::string_view row = "{:>4}  {:>11}  {:>13}\n";
  std::string text = fmt::format(row, "seed", "mean return", "steps");
  for (const SeedRun& run : seeds.runs) {
    const std::string_view lack = run.error.empty() ? "unfinished" : "failed";
    text += run.mean ? fmt::format(row, run.seed, fmt::format("{:.6g}", *run.mean),
                                   with_commas(run.steps))
                     : fmt::format(row, run.seed, lack, "-");
  }
  return text;
}

std::string ranking_rows(const std::vector<Seeds>& ranking) {
  constexpr std::string_view row = "{:1} {:>10}  {:>20}  {:>13}  {:>6}  {}\n";
  std::string text = fmt::format(row, "", "return", "95% interval", "steps", "runs", "settings");
  for (const Seeds& seeds : ranking) {
    text += fmt::format(row, seeds.is_leader ? "*" : "",
                        seeds.iqm ? fmt::format("{:.6g}", *seeds.iqm) : "-", interval_of(seeds),
                        seeds.iqm ? with_commas(std::llround(seeds.steps)) : "-",
                        fmt::format("{}/{}", run::count_finished(seeds), seeds.runs.size()),
                        run::label_of(seeds.varied));
  }
  return text;
}

std::string verdict_on(const Sweep& sweep) {
  if (!sweep.winner) return "";
  const auto leaders = std::ranges::count(sweep.ranking, true, &Seeds::is_leader);
  const std::string winner = run::label_of(sweep.winner->varied);
  return (leaders > 1 ? fmt::format("The {} leaders (*) cannot be told apart. The first is {}.\n",
                                    leaders, winner)
                      : fmt::format("The best is {}.\n", winner)) +
         overall_score(*sweep.winner, "fresh seed");
}

}  // namespace

std::string summary(const Sweep& sweep) {
  const Seeds& first = sweep.ranking.front();
  const bool is_sweep = !first.varied.empty();
  return fmt::format("{}\n{}Saved in {}\n",
                     is_sweep ? ranking_rows(sweep.ranking) : seed_rows(first),
                     is_sweep ? verdict_on(sweep) : overall_score(first, "seed"), sweep.folder);
}

}  // namespace qlearn::present
