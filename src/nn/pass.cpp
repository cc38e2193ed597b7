#include "nn/pass.hpp"

namespace qlearn::nn {

Pass::Pass(const Backend& backend, const Architecture& architecture, int batch, bool learns)
    : ops_(backend.ops()), widths_(architecture.widths) {
  if (architecture.torso) torso_ = backend.convolutions(*architecture.torso, batch, learns);
  for (int i = 0; i < architecture.layers(); ++i) {
    const bool follows_torso = i == 0 && torso_;
    const auto gradients = i > 0 || torso_ ? Gradients::weights_and_inputs : Gradients::weights;
    layers_.push_back(backend.dense(
        {widths_[i], widths_[i + 1], batch, learns ? gradients : Gradients::none, follows_torso}));
  }
  const std::vector<float> ones(padded(batch), 1);
  for (const int width : widths_) {
    const Matrix rows = activations_.emplace_back(width + 1, batch, backend).view();
    backend.copy(rows[width], ones.data(), ones.size() * sizeof(float));
  }
  for (int i = 1; architecture.layer_norm && i < architecture.layers(); ++i) {
    normalized_.push_back({Buffer(widths_[i], batch, backend), Buffer(1, batch, backend)});
  }
}

std::size_t Pass::floats(const Architecture& architecture, int batch) {
  std::size_t count = 0;
  for (const int width : architecture.widths) count += 4 * floats_in(padded(width + 1), batch);
  for (int i = 0; i < architecture.convolutions(); ++i) {
    const Convolution& layer = architecture.torso->layers[i];
    const std::size_t image = layer.rows * layer.columns * layer.depth + layer.outputs();
    count += 4 * image * batch;  // On a CPU, each image may have a thread with lists of its own.
  }
  return count;
}

Matrix Pass::forward(const Network& network) {
  const Matrix outputs = features(network.architecture().layers());
  forward(network, outputs);
  return outputs;
}

void Pass::forward(const Network& network, Matrix outputs) {
  if (torso_) torso_->forward(network, features(0));
  const int last = network.architecture().layers() - 1;
  for (int i = 0; i < last; ++i) {
    if (i < std::ssize(normalized_)) {
      auto& [values, inverse_spread] = normalized_[i];
      layers_[i]->forward(network.weights(i), features_and_one(i), values.view(), false);
      ops_.layer_norm(values.view(), inverse_spread.view().data, features(i + 1));
    } else {
      layers_[i]->forward(network.weights(i), features_and_one(i), features(i + 1), true);
    }
  }
  layers_[last]->forward(network.weights(last), features_and_one(last), outputs, false);
}

void Pass::backward(const Network& network, Network& gradient) {
  const int layers = network.architecture().layers();
  Matrix delta = features(layers);
  for (int i = layers - 1; i >= 0; --i) {
    if (i < std::ssize(normalized_)) {
      auto& [values, inverse_spread] = normalized_[i];
      ops_.layer_norm_gradient(values.view(), inverse_spread.view().data, delta);
    }
    delta = layers_[i]->backward(network.weights(i), features_and_one(i), delta, gradient.layer(i));
  }
  if (torso_) torso_->backward(network, delta, gradient);
}

}  // namespace qlearn::nn
