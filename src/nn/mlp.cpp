#include "nn/mlp.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace qlearn::nn {
namespace {

/// Where each layer starts, and where the last one ends.
std::vector<std::size_t> layer_starts(const Architecture& architecture) {
  const auto& widths = architecture.widths;
  std::vector<std::size_t> starts{0};
  for (int i = 0; i < architecture.layers(); ++i) {
    starts.push_back(starts.back() + Buffer::floats(widths[i] + 1, widths[i + 1]));
  }
  return starts;
}

}  // namespace

int Architecture::widest() const {
  return std::ranges::max(widths);
}

Mlp::Mlp(Architecture architecture)
    : architecture_(std::move(architecture)),
      starts_(layer_starts(architecture_)),
      values_(starts_.back()),
      scratch_row_(padded(architecture_.widest() + 1)) {}

Mlp::Mlp(Architecture architecture, Random random) : Mlp(std::move(architecture)) {
  for (int i = 0; i < architecture_.layers(); ++i) {
    const Matrix weights = layer(i);
    const double bound = 1 / std::sqrt(architecture_.widths[i]);
    for (int row = 0; row < weights.rows; ++row) {
      std::generate_n(weights[row], weights.columns, [&] { return random.uniform(-bound, bound); });
    }
  }
}

std::size_t Mlp::floats(const Architecture& architecture) {
  return layer_starts(architecture).back();
}

bool Mlp::is_finite() const {
  return std::ranges::all_of(values_, [](float value) { return std::isfinite(value); });
}

std::span<const float> Mlp::evaluate(float* scratch) const {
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
