#include "run/metrics.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include <fmt/format.h>

namespace qlearn::run {
namespace {

std::string cell(double number) {
  return std::isfinite(number) ? fmt::format("{:.6g}", number) : "";
}

}  // namespace

void Metrics::record(const Training& training, std::optional<double> eval_mean) {
  const std::int64_t steps = training.totals().steps;
  if (rows_.empty() || rows_.back().totals.steps != steps) {
    rows_.push_back(
        {training.totals(), training.learner().stats(), training.witness().predictions(), NAN});
  }
  if (eval_mean) rows_.back().eval_mean = *eval_mean;
  if (steps >= next_due_) next_due_ = steps + std::max<std::int64_t>(10, steps / 25);
}

std::optional<double> Metrics::train_mean() const {
  constexpr std::int64_t latest_episodes = 20;
  if (rows_.empty() || rows_.back().totals.episodes == 0) return std::nullopt;
  const Totals& last = rows_.back().totals;
  Totals first;
  for (const Row& row : rows_) {
    if (last.episodes - row.totals.episodes >= latest_episodes) first = row.totals;
  }
  return (last.episode_rewards - first.episode_rewards) /
         static_cast<double>(last.episodes - first.episodes);
}

std::optional<double> Metrics::eval_mean() const {
  for (const Row& row : std::views::reverse(rows_)) {
    if (!std::isnan(row.eval_mean)) return row.eval_mean;
  }
  return std::nullopt;
}

std::string Metrics::csv(std::size_t first) const {
  std::string text =
      "steps,episodes,updates,train_mean,train_length,epsilon,td_error,eval_mean,predicted,"
      "earned\n";
  for (std::size_t i = first; i < rows_.size(); ++i) {
    const auto& [totals, stats, predictions, eval_mean] = rows_[i];
    const Row before = i == 0 ? Row() : rows_[i - 1];
    const auto episodes = static_cast<double>(totals.episodes - before.totals.episodes);
    const auto followed = static_cast<double>(predictions.episodes - before.predictions.episodes);
    fmt::format_to(
        std::back_inserter(text), "{},{},{},{},{},{},{},{},{},{}\n", totals.steps, totals.episodes,
        stats.updates, cell((totals.episode_rewards - before.totals.episode_rewards) / episodes),
        cell(static_cast<double>(totals.episode_steps - before.totals.episode_steps) / episodes),
        cell(stats.epsilon), cell(stats.td_error), cell(eval_mean),
        cell((predictions.predicted - before.predictions.predicted) / followed),
        cell((predictions.earned - before.predictions.earned) / followed));
  }
  return text;
}

void Metrics::keep(Archive& archive) {
  archive.resizable("rows", rows_);
  archive("next_due", next_due_);
}

}  // namespace qlearn::run
