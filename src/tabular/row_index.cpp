#include "tabular/row_index.hpp"

#include <algorithm>
#include <cmath>

#include "core/fail.hpp"

namespace qlearn::tabular {
namespace {

constexpr State most_dense_cells = State{1} << 25U;
constexpr double unbounded = 1e30;

/// Maps the whole number line into (-1, 1).
double squash(double x) {
  return x / (1 + std::abs(x));
}

}  // namespace

RowIndex::RowIndex(const Spaces& spaces, std::vector<int> bins) : bins_(std::move(bins)) {
  if (std::ssize(bins_) != spaces.size) {
    refuse("bins gives {} counts, but an observation has {} numbers", bins_.size(), spaces.size);
  }
  State states = spaces.kind == Spaces::Kind::vector ? 1 : spaces.states;
  for (int i = 0; i < spaces.size; ++i) {
    if (bins_[i] < 1 || __builtin_mul_overflow(states, bins_[i], &states)) {
      refuse("these bins make more than 2^64 states. Use fewer, or a network (algo dqn)");
    }
    const double low =
        spaces.low.empty() ? -unbounded : std::max<double>(spaces.low[i], -unbounded);
    const double high =
        spaces.high.empty() ? unbounded : std::min<double>(spaces.high[i], unbounded);
    const bool squashed = high - low >= unbounded / 2;
    axes_.push_back(squashed ? Axis{squash(low), squash(high), true} : Axis{low, high, false});
  }
  if (states <= most_dense_cells / std::max(spaces.actions, 4)) dense_rows_ = states;
}

State RowIndex::key_of(Observation observation) const {
  if (bins_.empty()) return observation.state;
  State key = 0;
  for (std::size_t i = 0; i < bins_.size(); ++i) {
    const auto [low, high, squashed] = axes_[i];
    const double x = squashed ? squash(observation.values[i]) : observation.values[i];
    const double bin = x > low ? (x - low) / (high - low) * bins_[i] : 0;
    key = key * bins_[i] + static_cast<State>(std::min(bin, bins_[i] - 1.0));
  }
  return key;
}

std::optional<State> RowIndex::find(Observation observation) const {
  const State key = key_of(observation);
  if (!is_hashed()) return key < dense_rows_ ? std::optional(key) : std::nullopt;
  const auto found = row_of_key_.find(key);
  return found == row_of_key_.end() ? std::nullopt : std::optional<State>(found->second);
}

State RowIndex::add(State key) {
  if (!is_hashed()) return key;
  const auto [entry, is_new] = row_of_key_.try_emplace(key, keys_.size());
  if (is_new) keys_.push_back(key);
  return entry->second;
}

void RowIndex::keep(Archive& archive) {
  archive.resizable("keys", keys_);
  if (!archive.restoring()) return;
  row_of_key_.clear();
  for (const State key : std::exchange(keys_, {})) add(key);
}

}  // namespace qlearn::tabular
