#pragma once

#include <cstdint>
#include <vector>

#include "core/picture.hpp"
#include "deep/encoder.hpp"

namespace qlearn::deep {

/// Finds what a run's first images usually show, and how far pixels stray. With that taken away, a
/// small thing that moves is all that a network sees, and the rest is zeros that cost no time.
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
    if (archive.has("votes")) archive("votes", votes_);
  }

 private:
  static constexpr std::uint32_t enough = 4096;

  /// Boyer and Moore's count: a value that has the majority ends in the lead.
  struct Vote {
    void add(std::uint8_t pixel) {
      if (lead == 0) leader = pixel;
      pixel == leader ? ++lead : --lead;
    }

    std::uint16_t leader = 0, lead = 0;
  };

  Painter painter_;
  std::uint32_t count_ = 0;
  std::vector<std::uint32_t> sums_;
  std::vector<Vote> votes_;
  std::uint64_t squares_ = 0;
};

}  // namespace qlearn::deep
