#pragma once

#include <cstdint>

#include "qlearn/world.hpp"

namespace qlearn::run {

/// In a world whose episodes all terminate after `length` steps: whether the observation before the
/// last step looks just like earlier ones. It plays a few episodes at random to find out.
bool hides_its_clock(const WorldSpec& world, std::int64_t length, std::uint64_t seed);

}  // namespace qlearn::run
