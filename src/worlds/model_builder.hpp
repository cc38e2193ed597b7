#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "worlds/model.hpp"

namespace qlearn::worlds {

/// Collects a world's outcomes in any order, checks them, and turns them into a Model in place.
class ModelBuilder {
 public:
  void reserve(std::size_t outcomes);

  void add(std::uint32_t state, Action action, const Model::Outcome& outcome) {
    origins_.push_back({state, static_cast<std::uint32_t>(action)});
    outcomes_.push_back(outcome);
  }

  void add_start(std::uint32_t state, double probability) {
    starts_.push_back({state, probability});
  }
  void start_evenly(const std::vector<std::uint32_t>& states);

  /// Gives the states and actions of the outcomes added so far new numbers.
  void renumber(std::span<const std::uint32_t> states, std::span<const std::uint32_t> actions);

  /// Adds up repeated outcomes, and scales away rounding such as 3 x 0.333. Any other fault is
  /// refused, with the state and action named as `spaces` labels them.
  Model build(const Spaces& spaces) &&;

 private:
  struct Origin {
    std::uint32_t state, action;
  };

  void check_outcomes(const Spaces& spaces) const;
  std::vector<std::uint32_t> group_by_pair(const Spaces& spaces);
  void merge_repeats(const Spaces& spaces, std::vector<std::uint32_t>& first);
  void settle_starts(const Spaces& spaces, const std::vector<bool>& ends);

  std::vector<Origin> origins_;
  std::vector<Model::Outcome> outcomes_;
  std::vector<Model::Start> starts_;
};

}  // namespace qlearn::worlds
