#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "core/anywhere.hpp"
#include "qlearn/spaces.hpp"
#include "rules/targets.hpp"

namespace qlearn::nn {

/// What was done in a remembered transition, and what it brought.
struct Step {
  Action action = 0;
  rules::Return earned;
};

/// The place of a frame among all that are remembered.
using FrameId = std::uint32_t;

/// Where the parts of one remembered transition lie, in bytes. They lie together, so that drawing
/// it costs one cache miss. An observation is its numbers, its frames' ids or its state.
struct RecordLayout {
  explicit RecordLayout(const Spaces& spaces)
      : next(observation_bytes(spaces)),
        step(2 * next),
        allowed(step + sizeof(Step)),
        mask_words(spaces.masked ? Mask::words_for(spaces.actions) : 0),
        allowed_before(allowed + mask_words * sizeof(Mask::Word)),
        bytes(allowed_before + mask_words * sizeof(Mask::Word)) {}

  QLEARN_ANYWHERE const FrameId* frames_of(const std::byte* record, std::size_t offset) const {
    return reinterpret_cast<const FrameId*>(record + offset);
  }
  QLEARN_ANYWHERE const Step& step_of(const std::byte* record) const {
    return *reinterpret_cast<const Step*>(record + step);
  }
  /// The actions that are allowed after the transition.
  QLEARN_ANYWHERE Mask mask_of(const std::byte* record) const { return mask_at(record + allowed); }
  /// Those that were allowed before it.
  QLEARN_ANYWHERE Mask mask_before(const std::byte* record) const {
    return mask_at(record + allowed_before);
  }

  static constexpr std::size_t from = 0;
  std::size_t next, step, allowed, mask_words, allowed_before, bytes;

 private:
  static std::size_t observation_bytes(const Spaces& spaces) {
    if (spaces.image) return spaces.image->stack * sizeof(FrameId);
    return spaces.size == 0 ? sizeof(State) : spaces.size * sizeof(float);
  }
  QLEARN_ANYWHERE Mask mask_at(const std::byte* place) const {
    return Mask(mask_words == 0 ? nullptr : reinterpret_cast<const Mask::Word*>(place));
  }
};

/// A batch, as the places of its records in a larger store. That lies in the back end's memory,
/// and the picks and weights in the host's.
struct Sample {
  constexpr int size() const { return static_cast<int>(picks.size()); }
  constexpr const std::byte* operator[](int i) const { return records + picks[i] * layout.bytes; }
  constexpr float weight(int i) const { return weights.empty() ? 1 : weights[i]; }

  const std::byte* records;
  RecordLayout layout;
  std::span<const std::uint32_t> picks;
  std::span<const float> weights;  ///< Empty where all count alike.
  const std::byte* frames = nullptr;
};

}  // namespace qlearn::nn
