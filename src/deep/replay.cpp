#include "deep/replay.hpp"

#include <algorithm>
#include <cstring>

#include "core/fail.hpp"

namespace qlearn::deep {
namespace {

void write(Observation observation, std::byte* place) {
  if (observation.values.empty()) {
    std::memcpy(place, &observation.state, sizeof observation.state);
  } else {
    std::memcpy(place, observation.values.data(), observation.values.size_bytes());
  }
}

}  // namespace

Replay::Replay(const Spaces& spaces, std::size_t capacity, Random random)
    : layout_(spaces), actions_(spaces.actions), capacity_(capacity), random_(random) {
  records_.reserve(capacity * layout_.bytes);
}

void Replay::add(Observation from, nn::Step step, Observation next, Mask allowed,
                 Mask allowed_before) {
  if (added_ < capacity_) records_.resize(records_.size() + layout_.bytes);
  std::byte* record = &records_[added_++ % capacity_ * layout_.bytes];
  write(from, record + layout_.from);
  write(next, record + layout_.next);
  std::memcpy(record + layout_.step, &step, sizeof step);
  const auto words_at = [&](std::size_t offset) {
    return std::span(reinterpret_cast<Mask::Word*>(record + offset), layout_.mask_words);
  };
  allowed.copy_to(words_at(layout_.allowed), actions_);
  allowed_before.copy_to(words_at(layout_.allowed_before), actions_);
}

nn::Sample Replay::sample(std::span<std::uint32_t> picks) {
  const std::size_t count = size();
  for (std::uint32_t& pick : picks) pick = random_.below(count);

  // A copy of the stream foretells the next batch, which then arrives while this one is learned.
  Random ahead = random_;
  for (std::size_t i = 0; i < picks.size(); ++i) {
    const std::byte* record = &records_[ahead.below(count) * layout_.bytes];
    __builtin_prefetch(record);
    __builtin_prefetch(record + layout_.bytes - 1);
  }
  return {records_.data(), layout_, picks};
}

void Replay::keep(Archive& archive) {
  archive("added", added_);
  archive("random", random_);
  archive.resizable("records", records_);
  if (records_.size() != std::min<std::uint64_t>(added_, capacity_) * layout_.bytes) {
    refuse("the saved replay buffer is for another world or buffer_size");
  }
}

}  // namespace qlearn::deep
