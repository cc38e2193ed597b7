#include "deep/q_network.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <string>

namespace qlearn::deep {
namespace {

std::string weight_name(int layer) {
  return fmt::format("layers.{}.weight", layer);
}

std::string bias_name(int layer) {
  return fmt::format("layers.{}.bias", layer);
}

std::vector<float> read_finite(const Tensors& tensors, std::string_view name,
                               const Tensor::Shape& shape) {
  auto values = read_tensor<float>(tensors, name, shape);
  if (!std::ranges::all_of(values, [](float value) { return std::isfinite(value); })) {
    refuse("the tensor '{}' holds a number that is not finite", name);
  }
  return values;
}

/// Checks every layer's shape, so that the network is no larger than its tensors.
nn::Architecture architecture_of(const Tensors& tensors, int inputs, int actions) {
  nn::Architecture architecture{{inputs},
                                read_tensor<std::uint8_t>(tensors, "layer_norm", {1})[0] != 0};
  auto& widths = architecture.widths;
  for (int i = 0; i == 0 || tensors.contains(weight_name(i)); ++i) {
    const Tensor::Shape& shape = find_tensor(tensors, weight_name(i)).shape;
    if (shape.size() != 2 || shape[0] < 1 || shape[0] > Spaces::max_actions ||
        shape[1] != widths.back()) {
      refuse("the tensor '{}' is [{}], not [1 to {} outputs, {} inputs]", weight_name(i),
             fmt::join(shape, ", "), Spaces::max_actions, widths.back());
    }
    widths.push_back(static_cast<int>(shape[0]));
  }
  if (widths.back() != actions) {
    refuse("the network has {} outputs, but the world has {} actions", widths.back(), actions);
  }
  return architecture;
}

}  // namespace

nn::Architecture architecture_for(const Spaces& spaces, const Settings& chosen) {
  std::vector<int> widths{Encoder(spaces).inputs};
  for (const int width : *chosen.hidden) widths.push_back(width);
  widths.push_back(spaces.actions);
  return {widths, *chosen.layer_norm};
}

QNetwork QNetwork::from(const Spaces& spaces, const Tensors& tensors) {
  Encoder encoder(spaces);
  if (const std::size_t size = spaces.size; size > 0) {
    encoder.mean = read_finite(tensors, "input.mean", {size});
    encoder.scale = read_finite(tensors, "input.scale", {size});
  }
  nn::Mlp mlp(architecture_of(tensors, encoder.inputs, spaces.actions));
  for (int i = 0; i < mlp.architecture().layers(); ++i) {
    const nn::Matrix layer = mlp.layer(i);
    const std::size_t inputs = layer.rows - 1;
    const std::size_t outputs = layer.columns;
    const auto weights = read_finite(tensors, weight_name(i), {outputs, inputs});
    for (int in = 0; in < inputs; ++in) {
      for (int out = 0; out < outputs; ++out) layer[in][out] = weights[out * inputs + in];
    }
    std::ranges::copy(read_finite(tensors, bias_name(i), {outputs}), layer[layer.rows - 1]);
  }
  return {std::move(encoder), std::move(mlp)};
}

Tensors QNetwork::tensors() const {
  Tensors tensors;
  const std::array<std::uint8_t, 1> layer_norm{mlp.architecture().layer_norm};
  tensors["layer_norm"] = Tensor::of(layer_norm, {1});
  if (const std::size_t size = encoder.mean.size(); size > 0) {
    tensors["input.mean"] = Tensor::of(encoder.mean, {size});
    tensors["input.scale"] = Tensor::of(encoder.scale, {size});
  }
  for (int i = 0; i < mlp.architecture().layers(); ++i) {
    const nn::ConstMatrix layer = mlp.layer(i);
    const std::size_t inputs = layer.rows - 1;
    const std::size_t outputs = layer.columns;
    std::vector<float> weights(outputs * inputs);
    for (int in = 0; in < inputs; ++in) {
      for (int out = 0; out < outputs; ++out) weights[out * inputs + in] = layer[in][out];
    }
    tensors[weight_name(i)] = Tensor::of(weights, {outputs, inputs});
    tensors[bias_name(i)] = Tensor::of(std::span(layer[layer.rows - 1], outputs), {outputs});
  }
  return tensors;
}

}  // namespace qlearn::deep
