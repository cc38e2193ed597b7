#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <vector>

#include "qlearn/archive.hpp"
#include "qlearn/settings.hpp"
#include "rules/targets.hpp"

namespace qlearn::tabular {

/// `rules::move_towards` for an alpha that shrinks until steps fall below a float's last digit,
/// where plain rounding would drop them and bias the value. This rounds up as often as the dropped
/// part warrants, taking the golden-ratio sequence over the visits for its chance.
inline float move_without_bias(float estimate, float target, float alpha, std::uint32_t visits) {
  constexpr unsigned dropped_bits = 29;
  const double exact = rules::move_towards<double>(estimate, target, alpha);
  const std::uint64_t dithered =
      std::bit_cast<std::uint64_t>(exact) + ((visits * 0x9E3779B9U) >> (32 - dropped_bits));
  return static_cast<float>(std::bit_cast<double>(dithered >> dropped_bits << dropped_bits));
}

/// Alpha for an action's n-th visit.
class StepSize {
 public:
  explicit StepSize(Alpha alpha) : kind_(alpha.kind), constant_(static_cast<float>(alpha.value)) {
    if (kind_ != Alpha::Kind::visits) return;
    for (std::uint32_t slot = 0; slot <= slot_of(UINT32_MAX); ++slot) {
      const auto visits = std::bit_cast<float>(one + (slot << dropped_bits));
      powers_.push_back(static_cast<float>(std::pow(visits, -alpha.value)));
    }
  }

  bool is_constant() const { return kind_ == Alpha::Kind::constant; }
  float constant() const { return constant_; }

  /// A target that has never varied needs no averaging. Otherwise 1/n would be ideal for a fixed
  /// target, but forgets early, wrong targets too slowly; stretching it by the horizon mends that.
  float operator()(std::uint32_t visits, bool target_varies) const {
    if (kind_ == Alpha::Kind::constant) return constant_;
    if (kind_ == Alpha::Kind::visits) return powers_[slot_of(visits)];
    return stretch_ / (stretch_ + static_cast<float>((visits - 1) * std::uint32_t{target_varies}));
  }

  /// The horizon is the count of steps that a value looks ahead, on average.
  void set_horizon(double horizon) { stretch_ = static_cast<float>(stretch_per_horizon * horizon); }

  double horizon() const { return stretch_ / stretch_per_horizon; }

  void keep(Archive& archive) { archive("stretch", stretch_); }

 private:
  static constexpr double stretch_per_horizon = 2;  // Greedy episodes outlast exploring ones.
  // Powers are looked up by the count's 8 leading bits, which is exact up to 256 and then within
  // 1%.
  static constexpr unsigned dropped_bits = 16;
  static constexpr auto one = std::bit_cast<std::uint32_t>(1.0F);
  static std::uint32_t slot_of(std::uint32_t visits) {
    return (std::bit_cast<std::uint32_t>(static_cast<float>(visits)) - one) >> dropped_bits;
  }

  Alpha::Kind kind_;
  float constant_;
  float stretch_ = 1;
  std::vector<float> powers_;
};

}  // namespace qlearn::tabular
