#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/learner.hpp"
#include "qlearn/world.hpp"

namespace qlearn::run {

/// The value of each place of a grid's atlas, at some moments of a run.
struct Frames {
  /// As history.safetensors holds them; empty if there are none.
  std::string bytes() const;
  static Frames parse(std::string_view bytes, std::size_t places);

  std::vector<std::uint64_t> steps;
  std::vector<float> values;  ///< Frame by frame; NaN for a wall or an end.
};

/// Takes frames while a grid is learned, and none in any other world.
class History {
 public:
  explicit History(const WorldSpec& world);

  /// Frames thin out as the run goes on, and are never so close that they would slow it.
  std::int64_t next_due() const { return next_due_; }
  void record_if_due(Learner& learner, std::int64_t steps);

  const Frames& frames() const { return frames_; }
  void keep(Archive& archive);

 private:
  struct Place {
    State state;
    Mask::Word allowed;
  };

  std::vector<Place> places_;
  std::vector<float> q_;
  Frames frames_;
  std::int64_t next_due_ = INT64_MAX;
};

}  // namespace qlearn::run
