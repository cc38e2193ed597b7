#include "deep/backdrop.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace qlearn::deep {

Backdrop::Backdrop(const Spaces& spaces)
    : painter_(spaces),
      sums_(spaces.image ? spaces.image->frame_bytes() : 0),
      votes_(sums_.size()) {}

bool Backdrop::add(Observation observation, Encoder& encoder) {
  if (sums_.empty() || count_ == enough) return false;
  const auto frame = painter_.pixels_of(observation).last(sums_.size());
  for (std::size_t i = 0; i < frame.size(); ++i) {
    sums_[i] += frame[i];
    votes_[i].add(frame[i]);
    squares_ += static_cast<std::uint32_t>(frame[i] * frame[i]);
  }
  if (!std::has_single_bit(++count_)) return false;

  double variance = static_cast<double>(squares_) / count_;
  for (std::size_t i = 0; i < frame.size(); ++i) {
    const double mean = static_cast<double>(sums_[i]) / count_;
    const bool has_usual_value = votes_[i].lead > count_ / 8;
    encoder.background[i] =
        static_cast<std::uint8_t>(has_usual_value ? votes_[i].leader : std::lround(mean));
    variance -= mean * mean;
  }
  // Whole bytes and a power of two, so that bf16 holds every input exactly.
  const double spread = std::sqrt(std::max(variance / static_cast<double>(frame.size()), 0x1p-6));
  encoder.scale[0] = static_cast<float>(std::exp2(-std::round(std::log2(spread))));
  return true;
}

}  // namespace qlearn::deep
