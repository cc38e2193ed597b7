#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/memory.hpp"
#include "deep/priorities.hpp"
#include "nn/records.hpp"
#include "qlearn/archive.hpp"
#include "qlearn/random.hpp"

namespace qlearn::deep {

/// The latest transitions, in a ring. Its memory is touched only as it fills.
class Replay {
 public:
  Replay(const Spaces& spaces, std::size_t capacity, Random random);
  /// Before the first transition: draw batches of this size by their last errors, and not evenly.
  void prioritize(int batch);

  std::size_t size() const { return records_.size() / layout_.bytes; }
  bool empty() const { return records_.empty(); }
  void clear();

  /// `allowed` belongs to `next`, and `allowed_before` to `from`.
  void add(Observation from, nn::Step step, Observation next, Mask allowed,
           Mask allowed_before = {});

  /// The records in these slots.
  nn::Sample at(std::span<const std::uint32_t> picks) const {
    return {records_.data(), layout_, picks};
  }
  /// Fills `picks` with draws, and gives their records. The replay must not be empty.
  nn::Sample sample(std::span<std::uint32_t> picks);
  /// Takes note of the errors that a sample had, of which `unit` is an ordinary one.
  void note_errors(const nn::Sample& sample, std::span<const float> errors, float unit);

  void keep(Archive& archive);

 private:
  void prefetch(std::size_t slot) const;

  nn::RecordLayout layout_;
  int actions_;
  std::size_t capacity_;
  std::uint64_t added_ = 0;
  AlignedVector<std::byte> records_;
  std::optional<Priorities> priorities_;
  Random random_;
};

}  // namespace qlearn::deep
