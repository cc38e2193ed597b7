#include "nn/pass.hpp"

#include <algorithm>

namespace qlearn::nn {

Pass::Pass(const Ops& ops, const Architecture& architecture, int batch)
    : ops_(ops),
      widths_(architecture.widths),
      transposed_(padded(batch), *std::max_element(widths_.begin() + 1, widths_.end())) {
  for (const int width : widths_) {
    const Matrix rows = activations_.emplace_back(padded(width + 1), batch).view();
    std::fill_n(rows[width], rows.stride, 1.0F);
  }
  for (int i = 1; architecture.layer_norm && i < architecture.layers(); ++i) {
    normalized_.push_back({Buffer(widths_[i], batch), Buffer(1, batch)});
  }
}

std::size_t Pass::floats(const Architecture& architecture, int batch) {
  std::size_t count = Buffer::floats(padded(batch), architecture.widest());
  for (const int width : architecture.widths) count += 2 * Buffer::floats(padded(width + 1), batch);
  return count;
}

Matrix Pass::forward(const Mlp& network) {
  const Matrix outputs = features(network.architecture().layers());
  forward(network, outputs);
  return outputs;
}

void Pass::forward(const Mlp& network, Matrix outputs) {
  const int last = network.architecture().layers() - 1;
  for (int i = 0; i < last; ++i) {
    const Strided weights = Strided::transposed(network.layer(i));
    if (i < std::ssize(normalized_)) {
      auto& [values, inverse_spread] = normalized_[i];
      ops_.multiply(weights, features_and_one(i), values.view(), Finish::store);
      ops_.layer_norm(values.view(), inverse_spread.view().data, features(i + 1));
    } else {
      ops_.multiply(weights, features_and_one(i), features(i + 1), Finish::relu);
    }
  }
  ops_.multiply(Strided::transposed(network.layer(last)), features_and_one(last), outputs,
                Finish::store);
}

void Pass::backward(const Mlp& network, Mlp& gradient) {
  for (int i = network.architecture().layers() - 1; i >= 0; --i) {
    const Matrix delta = features(i + 1);
    if (i < std::ssize(normalized_)) {
      auto& [values, inverse_spread] = normalized_[i];
      ops_.layer_norm_gradient(values.view(), inverse_spread.view().data, delta);
    }
    const Matrix by_sample{transposed_.view().data, delta.columns, delta.rows, padded(delta.rows)};
    ops_.transpose(delta, by_sample);
    ops_.multiply(Strided::of(features_and_one(i)), by_sample, gradient.layer(i), Finish::store);
    if (i > 0) ops_.multiply(Strided::of(network.layer(i)), delta, features(i), Finish::gate);
  }
}

}  // namespace qlearn::nn
