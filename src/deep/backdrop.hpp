#pragma once

#include <cstdint>
#include <vector>

#include "core/picture.hpp"
#include "deep/encoder.hpp"

namespace qlearn::deep {

/// Finds the mean frame of a run's first images, and how far pixels stray from it. With that taken
/// away, a small thing that moves is all that a network sees.
class Backdrop {
 public:
  explicit Backdrop(const Spaces& spaces);

  /// Counts one more observation. True if that changed `encoder`.
  bool add(Observation observation, Encoder& encoder);
  /// Leaves the encoder of a trained network as it is, since its weights depend on it.
  void settle() { count_ = enough; }

  void keep(Archive& archive) {
    archive("count", count_);
    archive("sums", sums_);
    archive("squares", squares_);
  }

 private:
  static constexpr std::uint32_t enough = 4096;

  Painter painter_;
  std::uint32_t count_ = 0;
  std::vector<std::uint32_t> sums_;
  std::uint64_t squares_ = 0;
};

}  // namespace qlearn::deep
