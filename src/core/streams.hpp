#pragma once

#include <cstdint>
#include <utility>

#include "qlearn/random.hpp"

namespace qlearn {

/// Each use of chance has a stream of its own, so that switching one off does not shift the others.
enum class Stream : std::uint8_t {
  world,
  explore,
  weights,
  replay,
  planning,
  scheduled_evaluation,
  final_evaluation,
  diagnosis,
};

inline std::uint64_t stream_seed(std::int64_t seed, Stream stream, std::uint64_t index = 0) {
  const std::uint64_t base = Random(static_cast<std::uint64_t>(seed)).bits();
  return Random(Random(base + std::to_underlying(stream)).bits() + index).bits();
}

}  // namespace qlearn
