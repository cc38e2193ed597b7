#include "nn/network.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace qlearn::nn {
namespace {

/// Where each layer starts, and where the last one ends.
std::vector<std::size_t> layer_starts(const Architecture& architecture) {
  std::vector<std::size_t> starts{0};
  const auto add = [&](int inputs, int outputs) {
    starts.push_back(starts.back() + floats_in(inputs + 1, outputs));
  };
  for (int i = 0; i < architecture.convolutions(); ++i) {
    add(architecture.torso->layers[i].inputs(), architecture.torso->layers[i].filters);
  }
  for (int i = 0; i < architecture.layers(); ++i) {
    add(architecture.widths[i], architecture.widths[i + 1]);
  }
  return starts;
}

}  // namespace

Network::Network(Architecture architecture, const Memory& memory)
    : architecture_(std::move(architecture)),
      convolutions_(architecture_.convolutions()),
      starts_(layer_starts(architecture_)),
      values_(starts_.back(), memory),
      scratch_row_(padded(architecture_.widest() + 1)) {}

Network::Network(Architecture architecture, Random random) : Network(std::move(architecture)) {
  const auto fill = [&](float* row, int count, double bound) {
    std::generate_n(row, count, [&] { return random.uniform(-bound, bound); });
  };
  // No LayerNorm follows a convolution, so its weights keep the size of what passes through.
  for (int i = 0; i < convolutions_; ++i) {
    const Patches window = architecture_.torso->window(i);
    const Matrix weights = filters(i);
    const double bound = std::sqrt(6.0 / (window.channels * window.height * window.width));
    window.for_each_place([&](int row) { fill(weights[row], weights.columns, bound); });
  }
  for (int i = 0; i < architecture_.layers(); ++i) {
    const Matrix weights = layer(i);
    const double bound = 1 / std::sqrt(architecture_.widths[i]);
    for (int row = 0; row < weights.rows; ++row) fill(weights[row], weights.columns, bound);
  }
}

Network::Network(const Network& other, const Memory& memory)
    : Network(other.architecture_, memory) {
  copy_from(other);
}

std::size_t Network::floats(const Architecture& architecture) {
  return layer_starts(architecture).back();
}

void Network::copy_from(const Network& other) {
  changed();
  values_.copy_from(other.values_);
}

bool Network::is_finite() const {
  return std::ranges::all_of(values_.read(), [](float value) { return std::isfinite(value); });
}

void Network::keep(Archive& archive) {
  changed();
  values_.keep(archive, "values");
}

std::span<const float> Network::evaluate(float* scratch) const {
  float* in = scratch;
  float* out = scratch + scratch_row_;
  for (int i = 0; i < architecture_.layers(); ++i) {
    const ConstMatrix weights = layer(i);
    const bool hidden = i + 1 < architecture_.layers();
    const bool normalized = hidden && architecture_.layer_norm;
    in[weights.rows - 1] = 1;
    ops_->multiply({in, 0, 1}, weights, {out, 1, weights.columns, 0},
                   hidden && !normalized ? Finish::relu : Finish::store);
    if (normalized) ops_->layer_norm_row(std::span(out, weights.columns));
    std::swap(in, out);
  }
  return {in, static_cast<std::size_t>(architecture_.outputs())};
}

}  // namespace qlearn::nn
