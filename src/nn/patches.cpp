#include "nn/patches.hpp"

#include <algorithm>
#include <cstddef>
#include <cstring>

namespace qlearn::nn {

void Patches::arrange(const std::uint8_t* pixels, std::uint8_t* out) const {
  if (below + beside > 0) std::memset(out, 0, size());
  const std::ptrdiff_t across = width / block, step = depth;
  for (int channel = 0; channel < channels; ++channel) {
    for (int y = 0; y < std::min(height, rows() * block); ++y) {
      const std::uint8_t* from =
          pixels + (static_cast<std::ptrdiff_t>(channel) * height + y) * width;
      std::uint8_t* to = out + place(channel, y, 0);
      const auto copy_row = [&](std::ptrdiff_t side) {
        for (std::ptrdiff_t i = 0; i < across; ++i)
          std::memcpy(to + i * step, from + i * side, side);
      };
      // With a size that the compiler knows, each copy is one move.
      block == 4 ? copy_row(4) : block == 1 ? copy_row(1) : copy_row(block);
      if (beside > 0) std::memcpy(to + across * step, from + across * block, width % block);
    }
  }
}

}  // namespace qlearn::nn
