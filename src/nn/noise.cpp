#include "nn/noise.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace qlearn::nn {
namespace {

constexpr float first_spread = 0.5F;

/// The signed root of a nearly normal number: the sum of four uniform ones, with variance 1.
float signed_root_of_normal(Random& random) {
  const std::uint64_t bits = random.bits();
  int sum = 0;
  for (unsigned shift = 0; shift < 64; shift += 16) sum += static_cast<std::int16_t>(bits >> shift);
  const float normal = static_cast<float>(sum) * (std::sqrt(3.0F) / 65'536);
  return std::copysign(std::sqrt(std::abs(normal)), normal);
}

Network first_spreads(const Architecture& architecture) {
  Network spreads(architecture);
  for (int i = 0; i < architecture.layers(); ++i) {
    const Matrix layer = spreads.layer(i);
    const float spread = first_spread / std::sqrt(static_cast<float>(architecture.widths[i]));
    for (int row = 0; row < layer.rows; ++row) std::fill_n(layer[row], layer.columns, spread);
  }
  return spreads;
}

}  // namespace

Noise::Noise(const Backend& backend, const Architecture& architecture, Random random)
    : backend_(backend),
      ops_(backend.ops()),
      spreads_(first_spreads(architecture), backend),
      result_(architecture, backend),
      random_(random) {
  for (int i = 0; i < architecture.layers(); ++i) {
    const Matrix layer = spreads_.layer(i);
    // The biases' row keeps its 1, and the padding its zeros.
    draws_.push_back({AlignedVector<float>(layer.rows, 1), AlignedVector<float>(layer.stride)});
  }
}

void Noise::draw(float unit) {
  const auto& widths = spreads_.architecture().widths;
  for (std::size_t i = 0; i < draws_.size(); ++i) {
    const float size = i + 1 == draws_.size() ? unit : 1;
    std::generate_n(draws_[i].inputs.begin(), widths[i],
                    [&] { return signed_root_of_normal(random_); });
    std::generate_n(draws_[i].outputs.begin(), widths[i + 1],
                    [&] { return size * signed_root_of_normal(random_); });
  }
}

const Network& Noise::add_to(const Network& means) {
  backend_.copy(result_.torso().data(), means.values().data(), result_.torso().size_bytes());
  for (int i = 0; i < std::ssize(draws_); ++i) {
    ops_.add_outer(means.layer(i), spreads_.layer(i), draws_[i].inputs, draws_[i].outputs,
                   result_.layer(i));
  }
  return result_;
}

Network& Noise::gradient(const Network& of_network) {
  for (int i = 0; i < std::ssize(draws_); ++i) {
    ops_.add_outer({}, of_network.layer(i), draws_[i].inputs, draws_[i].outputs, result_.layer(i));
  }
  return result_;
}

void Noise::keep(Archive& archive) {
  archive.part("spreads", spreads_);
  archive("random", random_);
}

}  // namespace qlearn::nn
