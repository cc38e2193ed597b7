#include "deep/replay.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/fail.hpp"

namespace qlearn::deep {
namespace {

constexpr float priority_power = 0.5F;
// Less than 1 would leave rare outcomes, whose errors stay large, more than their share of a mean.
constexpr float weight_power = 1;
constexpr float least_priority = 0.01F;

}  // namespace

Replay::Replay(const Spaces& spaces, std::size_t capacity, Random random, const Storage& storage)
    : layout_(spaces),
      actions_(spaces.actions),
      capacity_(capacity),
      records_(capacity * layout_.bytes, storage.memory),
      random_(random) {
  if (!storage.torso) return;
  const std::size_t frames = capacity * (storage.is_lossless ? frames_a_record() : 1);
  frames_.emplace(spaces, *storage.torso, frames + frames_a_record(), storage.memory);
}

void Replay::prioritize(int batch) {
  priorities_.emplace(capacity_, batch, priority_power);
}

void Replay::clear() {
  while (frames_ && !empty()) drop_oldest();
  added_ = dropped_ = 0;
  records_.clear();
}

void Replay::write(Observation observation, std::byte* place) {
  if (frames_) {
    frames_->hold(observation, reinterpret_cast<nn::FrameId*>(place));
  } else if (observation.values.empty()) {
    std::memcpy(place, &observation.state, sizeof observation.state);
  } else {
    std::memcpy(place, observation.values.data(), observation.values.size_bytes());
  }
}

void Replay::drop_oldest() {
  const std::size_t slot = dropped_++ % capacity_;
  if (priorities_) priorities_->remove(slot);
  if (frames_) frames_->release({layout_.frames_of(record_at(slot), 0), frames_a_record()});
}

std::uint32_t Replay::add(Observation from, nn::Step step, Observation next, Mask allowed,
                          Mask allowed_before) {
  while (size() == capacity_ || (frames_ && frames_->room() < frames_a_record())) drop_oldest();
  const std::size_t slot = added_++ % capacity_;
  if (priorities_) priorities_->add(slot);
  std::byte* record = records_.edit(slot * layout_.bytes, layout_.bytes);
  write(from, record + layout_.from);
  write(next, record + layout_.next);
  std::memcpy(record + layout_.step, &step, sizeof step);
  const auto words_at = [&](std::size_t offset) {
    return std::span(reinterpret_cast<Mask::Word*>(record + offset), layout_.mask_words);
  };
  allowed.copy_to(words_at(layout_.allowed), actions_);
  allowed_before.copy_to(words_at(layout_.allowed_before), actions_);
  return slot;
}

nn::Sample Replay::sample(std::span<std::uint32_t> picks) {
  nn::Sample drawn = at(picks);
  if (priorities_) {
    drawn.weights = priorities_->draw(random_, weight_power, picks);
    for (const std::uint32_t pick : picks) prefetch(pick);
    return drawn;
  }
  const std::size_t count = size(), first = count == capacity_ ? 0 : dropped_ % capacity_;
  const auto draw = [&](Random& random) {
    const std::size_t slot = first + random.below(count);
    return slot < capacity_ ? slot : slot - capacity_;
  };
  for (std::uint32_t& pick : picks) pick = draw(random_);
  // A copy of the stream foretells the next batch, which then arrives while this one is learned.
  Random ahead = random_;
  for (std::size_t i = 0; i < picks.size(); ++i) prefetch(draw(ahead));
  return drawn;
}

void Replay::note_errors(const nn::Sample& sample, std::span<const float> errors, float unit) {
  for (int i = 0; i < sample.size(); ++i) {
    priorities_->set(sample.picks[i], std::abs(errors[i]) / unit + least_priority);
  }
}

void Replay::prefetch(std::size_t slot) const {
  const std::byte* record = record_at(slot);
  __builtin_prefetch(record);
  __builtin_prefetch(record + layout_.bytes - 1);
}

void Replay::keep(Archive& archive) {
  archive("added", added_);
  archive("dropped", dropped_);
  archive("random", random_);
  if (priorities_) archive.part("priorities", *priorities_);
  if (frames_) archive.part("frames", *frames_);
  records_.keep(archive, "records");
  if (dropped_ > added_ || size() > capacity_ ||
      records_.size() != std::min<std::uint64_t>(added_, capacity_) * layout_.bytes) {
    refuse("the saved replay buffer is for another world or buffer_size");
  }
}

}  // namespace qlearn::deep
