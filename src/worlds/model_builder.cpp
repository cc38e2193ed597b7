#include "worlds/model_builder.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <span>
#include <string>
#include <tuple>

#include "core/fail.hpp"
#include "core/text.hpp"

namespace qlearn::worlds {
namespace {

/// A model counts in 32 bits, and its sampler keeps one of them for a flag.
constexpr std::size_t most_entries = std::numeric_limits<std::int32_t>::max();

std::string name_pair(const Spaces& spaces, State state, State action) {
  return fmt::format("state '{}' and action '{}'", spaces.state_label(state),
                     spaces.action_label(static_cast<Action>(action)));
}

template <class Row>
double total_probability(std::span<Row> rows) {
  double total = 0;
  for (const Row& row : rows) total += row.probability;
  return total;
}

/// Whether `count` probabilities, each rounded to three decimals, could add up to `total`.
bool is_rounded_one(double total, std::size_t count) {
  return std::abs(total - 1) <= std::min(0.0005 * static_cast<double>(count), 0.01) + 1e-12;
}

auto identity_of(const Model::Outcome& outcome) {
  return std::tuple(outcome.next, outcome.reward, outcome.terminated);
}

}  // namespace

void ModelBuilder::reserve(std::size_t outcomes) {
  origins_.reserve(outcomes);
  outcomes_.reserve(outcomes);
}

void ModelBuilder::start_evenly(const std::vector<std::uint32_t>& states) {
  for (const std::uint32_t state : states) add_start(state, 1 / static_cast<double>(states.size()));
}

void ModelBuilder::renumber(std::span<const std::uint32_t> states,
                            std::span<const std::uint32_t> actions) {
  for (Origin& origin : origins_) origin = {states[origin.state], actions[origin.action]};
  for (Model::Outcome& outcome : outcomes_) outcome.next = states[outcome.next];
}

Model ModelBuilder::build(const Spaces& spaces) && {
  spaces.check();
  if (spaces.states > most_entries / spaces.actions || outcomes_.size() > most_entries) {
    refuse("a model holds at most {} outcomes, and as many pairs of state and action",
           with_commas(most_entries));
  }
  check_outcomes(spaces);

  std::vector<bool> ends(spaces.states, true);
  for (const Origin& origin : origins_) ends[origin.state] = false;
  for (Model::Outcome& outcome : outcomes_) outcome.terminated |= ends[outcome.next];

  std::vector<std::uint32_t> first = group_by_pair(spaces);
  merge_repeats(spaces, first);
  settle_starts(spaces, ends);
  return {spaces.actions, std::move(first), std::move(outcomes_), std::move(starts_)};
}

void ModelBuilder::check_outcomes(const Spaces& spaces) const {
  for (std::size_t i = 0; i < outcomes_.size(); ++i) {
    const auto [state, action] = origins_[i];
    const Model::Outcome& outcome = outcomes_[i];
    if (state >= spaces.states || action >= spaces.actions || outcome.next >= spaces.states) {
      refuse("state {}, action {} and next state {} do not fit a world of {}", state,
             static_cast<Action>(action), outcome.next, spaces.describe());
    }
    if (std::isnan(outcome.probability) || outcome.probability < 0) {
      refuse("{} have the probability {}; it must be from 0 to 1", name_pair(spaces, state, action),
             outcome.probability);
    }
    if (std::isnan(outcome.reward) || std::abs(outcome.reward) > 1e30) {
      refuse("{} have the reward {}; it must be from -1e30 to 1e30",
             name_pair(spaces, state, action), outcome.reward);
    }
  }
}

/// A counting sort that swaps each outcome into its place, so that no second copy is needed.
std::vector<std::uint32_t> ModelBuilder::group_by_pair(const Spaces& spaces) {
  std::vector<Origin> origins = std::move(origins_);
  const auto pair_of = [&](Origin origin) { return origin.state * spaces.actions + origin.action; };
  std::vector<std::uint32_t> first(spaces.states * spaces.actions + 1);
  for (const Origin origin : origins) ++first[pair_of(origin)];
  std::partial_sum(first.begin(), first.end(), first.begin());

  // Once its pair is counted, an origin's memory is free to hold the outcome's destination.
  const auto place = [&](std::size_t i) -> std::uint32_t& { return origins[i].state; };
  for (std::size_t i = origins.size(); i-- > 0;) place(i) = --first[pair_of(origins[i])];
  for (std::size_t i = 0; i < origins.size(); ++i) {
    for (std::size_t home = place(i); home != i; home = place(i)) {
      std::swap(outcomes_[i], outcomes_[home]);
      std::swap(place(i), place(home));
    }
  }
  return first;
}

void ModelBuilder::merge_repeats(const Spaces& spaces, std::vector<std::uint32_t>& first) {
  std::uint32_t kept = 0;
  for (std::size_t pair = 0; pair + 1 < first.size(); ++pair) {
    const auto rows = std::span(outcomes_).subspan(first[pair], first[pair + 1] - first[pair]);
    first[pair] = kept;
    const double total = total_probability(rows);
    if (!rows.empty() && !is_rounded_one(total, rows.size())) {
      refuse("the probabilities of {} add up to {:.6g}; they must add up to 1",
             name_pair(spaces, pair / spaces.actions, pair % spaces.actions), total);
    }
    std::ranges::sort(rows, {}, identity_of);
    for (Model::Outcome row : rows) {
      row.probability /= total;
      if (kept > first[pair] && identity_of(outcomes_[kept - 1]) == identity_of(row)) {
        outcomes_[kept - 1].probability += row.probability;
      } else if (row.probability > 0) {
        outcomes_[kept++] = row;
      }
    }
  }
  first.back() = kept;
  outcomes_.resize(kept);
}

void ModelBuilder::settle_starts(const Spaces& spaces, const std::vector<bool>& ends) {
  const double total = total_probability(std::span(starts_));
  if (!is_rounded_one(total, starts_.size())) {
    refuse("the probabilities of the starts add up to {:.6g}; they must add up to 1", total);
  }
  std::ranges::sort(starts_, {}, &Model::Start::state);
  std::vector<Model::Start> merged;
  for (const auto [state, probability] : starts_) {
    if (probability == 0) continue;
    if (state >= spaces.states || probability < 0) {
      refuse("a world of {} cannot start in state {} with probability {}", spaces.describe(), state,
             probability);
    }
    if (ends[state]) {
      refuse("episodes cannot start in '{}': no action is allowed there, so it is an end",
             spaces.state_label(state));
    }
    if (merged.empty() || merged.back().state != state) merged.push_back({state, 0});
    merged.back().probability += probability / total;
  }
  starts_ = std::move(merged);
}

}  // namespace qlearn::worlds
