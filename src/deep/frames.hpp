#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <tsl/robin_map.h>

#include "core/picture.hpp"
#include "deep/mirror.hpp"
#include "nn/architecture.hpp"
#include "nn/records.hpp"

namespace qlearn::deep {

/// The frames that remembered images are made of, each stored once. Equal frames are found by their
/// hash, so nothing is assumed of how a world stacks them, or pads an episode's first.
class Frames {
 public:
  /// Beside its pixels.
  static constexpr double bytes_a_frame = 70;

  Frames(const Spaces& spaces, const nn::Torso& torso, std::size_t capacity,
         const nn::Memory& memory);

  /// How many more fit.
  std::size_t room() const { return capacity_ - by_hash_.size(); }

  /// Writes the id of each frame of the image, which then stays until it is released.
  void hold(Observation image, nn::FrameId* ids);
  void release(std::span<const nn::FrameId> ids);

  /// Each frame as patches, in the order of their ids.
  const std::byte* published() { return pixels_.published(); }

  void keep(Archive& archive);

 private:
  struct Slot {
    std::uint64_t hash, holders;
  };

  nn::FrameId free_slot();

  Painter painter_;
  nn::Patches patches_;
  int stack_;
  std::size_t capacity_;
  Mirror pixels_;
  std::vector<Slot> slots_;
  std::vector<nn::FrameId> free_;
  tsl::robin_map<std::uint64_t, nn::FrameId> by_hash_;
};

}  // namespace qlearn::deep
