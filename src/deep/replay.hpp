#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "deep/frames.hpp"
#include "deep/mirror.hpp"
#include "deep/priorities.hpp"
#include "nn/records.hpp"
#include "qlearn/random.hpp"

namespace qlearn::deep {

/// Where and how a replay keeps what it remembers.
struct Storage {
  const nn::Memory& memory = nn::host_memory();
  std::optional<nn::Torso> torso;  ///< For images.
  /// Room for all that `capacity` transitions could show. Otherwise there is room for one new frame
  /// each, and the oldest go early where episodes are short.
  bool is_lossless = false;
};

/// The latest transitions, in a ring.
class Replay {
 public:
  Replay(const Spaces& spaces, std::size_t capacity, Random random, const Storage& storage = {});
  /// Before the first transition: draw batches of this size by their last errors, and not evenly.
  void prioritize(int batch);

  std::size_t size() const { return added_ - dropped_; }
  bool empty() const { return size() == 0; }
  void clear();

  /// `allowed` belongs to `next`, and `allowed_before` to `from`. Returns its slot.
  std::uint32_t add(Observation from, nn::Step step, Observation next, Mask allowed,
                    Mask allowed_before = {});

  const nn::Step& step_at(std::size_t slot) const { return layout_.step_of(record_at(slot)); }
  /// The records in these slots.
  nn::Sample at(std::span<const std::uint32_t> picks) {
    return {records_.published(), layout_, picks, {}, frames_ ? frames_->published() : nullptr};
  }
  /// Fills `picks` with draws, and gives their records. The replay must not be empty.
  nn::Sample sample(std::span<std::uint32_t> picks);
  /// For priorities: takes note of the errors that a sample had, of which `unit` is an ordinary
  /// one.
  void note_errors(const nn::Sample& sample, std::span<const float> errors, float unit);

  void keep(Archive& archive);

 private:
  const std::byte* record_at(std::size_t slot) const {
    return records_.on_host() + slot * layout_.bytes;
  }
  /// The frames of a record's two images.
  std::size_t frames_a_record() const { return layout_.step / sizeof(nn::FrameId); }
  void write(Observation observation, std::byte* place);
  void drop_oldest();
  void prefetch(std::size_t slot) const;

  nn::RecordLayout layout_;
  int actions_;
  std::size_t capacity_;
  std::uint64_t added_ = 0, dropped_ = 0;
  Mirror records_;
  std::optional<Frames> frames_;
  std::optional<Priorities> priorities_;
  Random random_;
};

}  // namespace qlearn::deep
