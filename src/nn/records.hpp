#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "qlearn/spaces.hpp"
#include "rules/targets.hpp"

namespace qlearn::nn {

/// What was done in a remembered transition, and what it brought.
struct Step {
  Action action = 0;
  rules::Return earned;
};

/// Where the parts of one remembered transition lie, in bytes. They lie together, so that drawing
/// it costs one cache miss. An observation is its numbers, or else its state.
struct RecordLayout {
  explicit RecordLayout(const Spaces& spaces)
      : next(spaces.size == 0 ? sizeof(State) : spaces.size * sizeof(float)),
        step(2 * next),
        allowed(step + sizeof(Step)),
        mask_words(spaces.masked ? Mask::words_for(spaces.actions) : 0),
        allowed_before(allowed + mask_words * sizeof(Mask::Word)),
        bytes(allowed_before + mask_words * sizeof(Mask::Word)) {}

  const Step& step_of(const std::byte* record) const {
    return *reinterpret_cast<const Step*>(record + step);
  }
  /// The actions that are allowed after the transition.
  Mask mask_of(const std::byte* record) const { return mask_at(record + allowed); }
  /// Those that were allowed before it.
  Mask mask_before(const std::byte* record) const { return mask_at(record + allowed_before); }

  static constexpr std::size_t from = 0;
  std::size_t next, step, allowed, mask_words, allowed_before, bytes;

 private:
  Mask mask_at(const std::byte* place) const {
    return Mask(mask_words == 0 ? nullptr : reinterpret_cast<const Mask::Word*>(place));
  }
};

/// A batch, as the places of its records in a larger store.
struct Sample {
  int size() const { return static_cast<int>(picks.size()); }
  const std::byte* operator[](int i) const { return records + picks[i] * layout.bytes; }
  float weight(int i) const { return weights.empty() ? 1 : weights[i]; }

  const std::byte* records;
  RecordLayout layout;
  std::span<const std::uint32_t> picks;
  std::span<const float> weights;  ///< Empty where all count alike.
};

}  // namespace qlearn::nn
