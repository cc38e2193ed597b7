#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "qlearn/spaces.hpp"

namespace qlearn {

/// A grid in red, green and blue: one pixel a cell, within a wall.
Image image_of(const Grid& grid);

/// Gives each observation as pixels. A grid's state is drawn, and any other is an image already.
class Painter {
 public:
  explicit Painter(const Spaces& spaces);

  /// They last until the next call.
  std::span<const std::uint8_t> pixels_of(Observation observation);

 private:
  int columns_ = 0;
  std::vector<std::uint8_t> scenery_, picture_;
};

}  // namespace qlearn
