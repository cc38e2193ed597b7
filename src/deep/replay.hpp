#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/memory.hpp"
#include "nn/records.hpp"
#include "qlearn/archive.hpp"
#include "qlearn/random.hpp"

namespace qlearn::deep {

/// The latest transitions, in a ring. Its memory is touched only as it fills.
class Replay {
 public:
  Replay(const Spaces& spaces, std::size_t capacity, Random random);

  std::size_t size() const { return records_.size() / layout_.bytes; }
  bool empty() const { return records_.empty(); }

  /// `allowed` belongs to `next`, and `allowed_before` to `from`.
  void add(Observation from, nn::Step step, Observation next, Mask allowed,
           Mask allowed_before = {});

  /// Fills `picks` with uniform draws, and gives their records. The replay must not be empty.
  nn::Sample sample(std::span<std::uint32_t> picks);

  void keep(Archive& archive);

 private:
  nn::RecordLayout layout_;
  int actions_;
  std::size_t capacity_;
  std::uint64_t added_ = 0;
  AlignedVector<std::byte> records_;
  Random random_;
};

}  // namespace qlearn::deep
