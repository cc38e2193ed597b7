#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "qlearn/archive.hpp"
#include "qlearn/spaces.hpp"

namespace qlearn {

/// How a step left its episode.
enum class End : std::uint8_t {
  none,
  terminated,  ///< The task is over, and nothing more can be earned.
  truncated,   ///< The episode was cut, although the task goes on.
  /// No transition: the world spent this step on starting the lane's next episode. If one was
  /// under way, the world has lost it.
  restarted,
};

constexpr End end_of(bool terminated, bool truncated) {
  if (terminated) return End::terminated;
  return truncated ? End::truncated : End::none;
}

/// One observation, with its allowed actions, for each of several episodes side by side ("lanes").
struct Observations {
  Observations(const Spaces& spaces, int lanes)
      : size(spaces.size),
        actions(spaces.actions),
        mask_words(spaces.masked ? Mask::words_for(spaces.actions) : 0),
        image_bytes(spaces.kind == Spaces::Kind::image ? spaces.image->bytes() : 0),
        states(lanes),
        values(static_cast<std::size_t>(lanes) * size),
        pixels(lanes * image_bytes),
        allowed(static_cast<std::size_t>(lanes) * mask_words) {}

  Observation operator[](int lane) const {
    if (image_bytes > 0) return std::span(pixels).subspan(lane * image_bytes, image_bytes);
    if (size == 0) return states[lane];
    return std::span(values).subspan(static_cast<std::size_t>(lane) * size, size);
  }
  Mask mask(int lane) const { return mask_words == 0 ? Mask() : Mask(&allowed[lane * mask_words]); }

  std::span<float> values_of(int lane) {
    return std::span(values).subspan(static_cast<std::size_t>(lane) * size, size);
  }
  std::span<std::uint8_t> pixels_of(int lane) {
    return std::span(pixels).subspan(lane * image_bytes, image_bytes);
  }
  std::span<Mask::Word> allowed_of(int lane) {
    return std::span(allowed).subspan(static_cast<std::size_t>(lane) * mask_words, mask_words);
  }

  void set(int lane, Observation observation, Mask permitted = {}) {
    states[lane] = observation.state;
    std::ranges::copy(observation.values, values_of(lane).begin());
    std::ranges::copy(observation.pixels, pixels_of(lane).begin());
    permitted.copy_to(allowed_of(lane), actions);
  }

  void keep(Archive& archive) {
    archive("states", states);
    archive("values", values);
    archive("pixels", pixels);
    archive("allowed", allowed);
  }

  int size, actions, mask_words;
  std::size_t image_bytes;
  std::vector<State> states;
  std::vector<float> values;
  std::vector<std::uint8_t> pixels;
  std::vector<Mask::Word> allowed;  ///< Empty unless the spaces are masked.
};

/// What one step did in each lane.
struct Outcomes {
  Outcomes(const Spaces& spaces, int lanes)
      : next(spaces, lanes), rewards(lanes), ends(lanes), lost_lives(lanes) {}

  Observations next;  ///< Where an episode ended, its true last observation.
  std::vector<float> rewards;
  std::vector<End> ends;
  /// 1 where the step cost one of a game's lives. With `clip_rewards`, no value looks past that.
  std::vector<std::uint8_t> lost_lives;
};

}  // namespace qlearn
