#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "qlearn/policy.hpp"
#include "qlearn/results.hpp"
#include "qlearn/world.hpp"

namespace qlearn::run {

/// The half-width of a mean's 95% interval, in standard errors, from this many samples.
double student_t_95(std::int64_t samples);

/// Plays greedy episodes in a world of their own. `poll` is called every few hundred steps.
Score play(const Policy& policy, const WorldSpec& world, std::int64_t episodes, std::uint64_t seed,
           const std::function<void()>& poll = {});

}  // namespace qlearn::run
