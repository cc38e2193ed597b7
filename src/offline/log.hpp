#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "offline/episodes.hpp"
#include "qlearn/results.hpp"

namespace qlearn::offline {

/// All the logged steps of one fold that are alike but for their rewards.
struct Move {
  std::uint32_t state;
  std::uint16_t action;
  std::uint8_t fold;
  bool ends;
  /// `no_state` at an end, and where the episode goes on but the log does not say to where.
  std::uint32_t next;
  std::uint32_t count;
  double rewards, squares;  ///< The sums of the rewards, and of their squares.
};

/// The episodes of one fold that start in one state.
struct Start {
  std::uint32_t state;
  int fold;
  double count;
};

/// A log, counted. Its size goes by its distinct transitions, and not by its rows.
struct Log {
  Spaces spaces;
  std::vector<float> inputs;  ///< Each state's observation, if those are vectors.
  std::vector<Move> moves;    ///< Sorted by state, action and next state.
  std::vector<Start> starts;
  std::int64_t longest_episode = 0;
  /// The reading, what the logged episodes earned, and the warnings so far.
  Assessment assessment;

  std::size_t states() const {
    return spaces.size > 0 ? inputs.size() / spaces.size : spaces.states;
  }
  Observation observation(std::uint32_t state) const {
    if (spaces.size == 0) return state;
    return std::span(inputs).subspan(std::size_t{state} * spaces.size, spaces.size);
  }
};

/// Which folds a computation sees.
struct Folds {
  static constexpr Folds all() { return {(1U << folds) - 1}; }
  static constexpr Folds only(int fold) { return {1U << static_cast<unsigned>(fold)}; }
  static constexpr Folds without(int fold) { return {all().bits ^ only(fold).bits}; }
  constexpr bool has(int fold) const { return (bits & only(fold).bits) != 0; }

  unsigned bits;
};

inline double count_episodes(const Log& log, Folds seen) {
  double count = 0;
  for (const Start& start : log.starts) count += seen.has(start.fold) ? start.count : 0;
  return count;
}

}  // namespace qlearn::offline
