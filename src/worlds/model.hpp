#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "qlearn/spaces.hpp"

namespace qlearn {

/// A finite world's probabilities, stored sparsely. An action with no outcomes is not allowed, and
/// a state with no allowed action is an end.
class Model {
 public:
  struct Outcome {
    double probability;
    double reward;
    std::uint32_t next;
    bool terminated;  ///< Nothing is earned after it, even if `next` has outcomes of its own.
  };

  struct Start {
    std::uint32_t state;
    double probability;
  };

  /// `first[state * actions + action]` is where that pair's outcomes begin, and one more entry
  /// closes the last pair. Each pair's probabilities sum to 1, and so do those of the starts. Every
  /// outcome that leads into an end is marked terminated.
  Model(int actions, std::vector<std::uint32_t> first, std::vector<Outcome> outcomes,
        std::vector<Start> starts)
      : actions_(actions),
        first_(std::move(first)),
        outcomes_(std::move(outcomes)),
        starts_(std::move(starts)) {}

  std::uint32_t states() const {
    return static_cast<std::uint32_t>((first_.size() - 1) / actions_);
  }
  int actions() const { return actions_; }
  std::span<const Start> starts() const { return starts_; }

  std::span<const Outcome> outcomes() const { return outcomes_; }
  std::span<const Outcome> outcomes(State state, Action action) const {
    return between(state * actions_ + action, 1);
  }

  bool allows(State state, Action action) const { return !outcomes(state, action).empty(); }
  bool is_end(State state) const { return between(state * actions_, actions_).empty(); }

 private:
  std::span<const Outcome> between(std::size_t pair, std::size_t count) const {
    return outcomes().subspan(first_[pair], first_[pair + count] - first_[pair]);
  }

  int actions_;
  std::vector<std::uint32_t> first_;
  std::vector<Outcome> outcomes_;
  std::vector<Start> starts_;
};

}  // namespace qlearn
