#pragma once

#include <cstdint>

namespace qlearn::nn {

/// How convolutions want channels x height x width numbers to lie: cut into square patches, which
/// follow each other row by row, each with all its channels together. Zeros may be added at the
/// bottom and right, and what is then left over there is dropped.
struct Patches {
  int rows() const { return (height + below) / block; }
  int columns() const { return (width + beside) / block; }
  int size() const { return rows() * columns() * depth; }

  int place(int channel, int y, int x) const {
    const int patch = y / block * columns() + x / block;
    return patch * depth + (channel * block + y % block) * block + x % block;
  }

  /// Calls `visit` with each number's place, in the order of channels, rows and columns.
  template <class Visit>
  void for_each_place(const Visit& visit) const {
    for (int channel = 0; channel < channels; ++channel) {
      for (int y = 0; y < height; ++y) {
        for (int x = 0; x < width; ++x) visit(place(channel, y, x));
      }
    }
  }

  /// The same as putting each pixel in its `place`.
  void arrange(const std::uint8_t* pixels, std::uint8_t* out) const;

  bool operator==(const Patches&) const = default;

  int channels, height = 1, width = 1;
  int block = 1;                         ///< A patch's side.
  int depth = channels * block * block;  ///< Its count of numbers, with any padding.
  int below = 0, beside = 0;
};

}  // namespace qlearn::nn
