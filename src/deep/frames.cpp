#include "deep/frames.hpp"

#include <xxhash.h>

namespace qlearn::deep {

Frames::Frames(const Spaces& spaces, const nn::Torso& torso, std::size_t capacity,
               const nn::Memory& memory)
    : painter_(spaces),
      patches_(torso.frame),
      stack_(torso.image.stack),
      capacity_(capacity),
      pixels_(capacity * patches_.size(), memory) {
  slots_.reserve(capacity);
  free_.reserve(capacity);
  by_hash_.max_load_factor(0.8F);
  by_hash_.reserve(capacity);
}

void Frames::hold(Observation image, nn::FrameId* ids) {
  const auto pixels = painter_.pixels_of(image);
  const std::size_t bytes = pixels.size() / stack_, stored = patches_.size();
  for (int i = 0; i < stack_; ++i) {
    const std::uint8_t* frame = &pixels[i * bytes];
    const std::uint64_t hash = XXH3_64bits(frame, bytes);
    auto [entry, is_new] = by_hash_.try_emplace(hash);
    if (is_new) {
      const nn::FrameId id = entry.value() = free_slot();
      slots_[id].hash = hash;
      patches_.arrange(frame, reinterpret_cast<std::uint8_t*>(pixels_.edit(id * stored, stored)));
    }
    ids[i] = entry.value();
    ++slots_[ids[i]].holders;
  }
}

void Frames::release(std::span<const nn::FrameId> ids) {
  for (const nn::FrameId id : ids) {
    if (--slots_[id].holders > 0) continue;
    by_hash_.erase(slots_[id].hash);
    free_.push_back(id);
  }
}

nn::FrameId Frames::free_slot() {
  if (free_.empty()) {
    slots_.emplace_back();
    return slots_.size() - 1;
  }
  const nn::FrameId id = free_.back();
  free_.pop_back();
  return id;
}

void Frames::keep(Archive& archive) {
  pixels_.keep(archive, "pixels");
  archive.resizable("slots", slots_);
  archive.resizable("free", free_);
  if (!archive.restoring()) return;
  if (pixels_.size() != slots_.size() * patches_.size()) {
    refuse("the saved frames are of another size");
  }
  by_hash_.clear();
  for (nn::FrameId id = 0; id < slots_.size(); ++id) {
    if (slots_[id].holders > 0) by_hash_[slots_[id].hash] = id;
  }
}

}  // namespace qlearn::deep
