#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "qlearn/policy.hpp"
#include "qlearn/results.hpp"
#include "qlearn/world.hpp"
#include "run/recorder.hpp"

namespace qlearn::run {

struct PlayOptions {
  bool stops_at_unknown = false;  ///< Cut an episode, and do not guess, at a state with no data.
  Recorder* recorder = nullptr;
  std::optional<double> gamma;  ///< The policy's own. With it, the score has `earned`.
};

/// Plays greedy episodes in a world of their own. `poll` is called every few hundred steps.
Score play(const Policy& policy, const WorldSpec& world, std::int64_t episodes, std::uint64_t seed,
           const std::function<void()>& poll = {}, PlayOptions options = {});

}  // namespace qlearn::run
