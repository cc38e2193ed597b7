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

Tensor::Shape frame_shape(const Image& image) {
  return {static_cast<std::size_t>(image.channels / image.stack),
          static_cast<std::size_t>(image.height), static_cast<std::size_t>(image.width)};
}

/// How a file holds one layer: as PyTorch does, with a row of inputs for each output.
struct Filed {
  std::string name;
  nn::Patches inputs;
  Tensor::Shape shape;
};

/// Calls `visit(filed, matrix)` for each layer, the convolutions first.
template <class Network, class Visit>
void for_each_layer(Network& network, const Visit& visit) {
  const nn::Architecture& architecture = network.architecture();
  const auto size = [](int count) { return static_cast<std::size_t>(count); };
  const int convolutions = architecture.convolutions();
  for (int i = 0; i < convolutions; ++i) {
    const nn::Patches window = architecture.torso->window(i);
    const auto filters = network.filters(i);
    visit(Filed{fmt::format("convolutions.{}", i),
                window,
                {size(filters.columns), size(window.channels), size(window.height),
                 size(window.width)}},
          filters);
  }
  for (int i = 0; i < architecture.layers(); ++i) {
    const auto layer = network.layer(i);
    const bool follows_torso = i == 0 && convolutions > 0;
    visit(Filed{fmt::format("layers.{}", i),
                follows_torso ? architecture.torso->window(convolutions)
                              : nn::Patches{layer.rows - 1},
                {size(layer.columns), size(layer.rows - 1)}},
          layer);
  }
}

std::vector<float> read_finite(const Tensors& tensors, std::string_view name,
                               const Tensor::Shape& shape) {
  auto values = read_tensor<float>(tensors, name, shape);
  if (!std::ranges::all_of(values, [](float value) { return std::isfinite(value); })) {
    refuse("the tensor '{}' holds a number that is not finite", name);
  }
  return values;
}

/// All up to the first dense layer's inputs.
nn::Architecture start_of(const Spaces& spaces, std::optional<Cnn> cnn) {
  if (!spaces.image) return {{Encoder(spaces).inputs}};
  const nn::Torso torso(*spaces.image, *cnn);
  return {.widths = {torso.features()}, .torso = torso};
}

std::optional<Cnn> cnn_of(const Tensors& tensors, const Spaces& spaces) {
  if (!spaces.image) return std::nullopt;
  if (!tensors.contains("convolutions.1.weight")) return Cnn::small;
  const Tensor::Shape& shape = find_tensor(tensors, weight_name(0)).shape;
  const bool is_padded =
      shape.size() == 2 && shape[1] == nn::Torso(*spaces.image, Cnn::padded).features();
  return is_padded ? Cnn::padded : Cnn::nature;
}

/// Checks every dense layer's shape, so that the network is no larger than its tensors.
nn::Architecture architecture_of(const Tensors& tensors, const Spaces& spaces) {
  const int actions = spaces.actions;
  nn::Architecture architecture = start_of(spaces, cnn_of(tensors, spaces));
  architecture.layer_norm = read_tensor<std::uint8_t>(tensors, "layer_norm", {1})[0] != 0;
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
  nn::Architecture architecture = start_of(spaces, chosen.cnn);
  for (const int width : *chosen.hidden) architecture.widths.push_back(width);
  architecture.widths.push_back(spaces.actions);
  architecture.layer_norm = *chosen.layer_norm;
  return architecture;
}

QNetwork QNetwork::from(const Spaces& spaces, const Tensors& tensors) {
  Encoder encoder(spaces);
  if (!encoder.mean.empty())
    encoder.mean = read_finite(tensors, "input.mean", {encoder.mean.size()});
  if (!encoder.scale.empty()) {
    encoder.scale = read_finite(tensors, "input.scale", {encoder.scale.size()});
  }
  if (spaces.image) {
    encoder.background =
        read_tensor<std::uint8_t>(tensors, "input.background", frame_shape(*spaces.image));
  }
  nn::Network layers(architecture_of(tensors, spaces));
  for_each_layer(layers, [&](const Filed& filed, nn::Matrix layer) {
    const auto weights = read_finite(tensors, filed.name + ".weight", filed.shape);
    const std::size_t outputs = layer.columns, inputs = weights.size() / outputs;
    std::size_t in = 0;
    filed.inputs.for_each_place([&](int row) {
      for (std::size_t out = 0; out < outputs; ++out) layer[row][out] = weights[out * inputs + in];
      ++in;
    });
    std::ranges::copy(read_finite(tensors, filed.name + ".bias", {outputs}), layer[layer.rows - 1]);
  });
  return {std::move(encoder), std::move(layers)};
}

Tensors QNetwork::tensors() const {
  Tensors tensors;
  const std::array<std::uint8_t, 1> layer_norm{layers.architecture().layer_norm};
  tensors["layer_norm"] = Tensor::of(layer_norm, {1});
  if (!encoder.mean.empty())
    tensors["input.mean"] = Tensor::of(encoder.mean, {encoder.mean.size()});
  if (!encoder.scale.empty()) {
    tensors["input.scale"] = Tensor::of(encoder.scale, {encoder.scale.size()});
  }
  if (const auto& torso = layers.architecture().torso) {
    tensors["input.background"] = Tensor::of(encoder.background, frame_shape(torso->image));
  }
  for_each_layer(layers, [&](const Filed& filed, nn::ConstMatrix layer) {
    const std::size_t outputs = layer.columns;
    const std::size_t inputs =
        static_cast<std::size_t>(filed.inputs.channels) * filed.inputs.height * filed.inputs.width;
    std::vector<float> weights(outputs * inputs);
    std::size_t in = 0;
    filed.inputs.for_each_place([&](int row) {
      for (std::size_t out = 0; out < outputs; ++out) weights[out * inputs + in] = layer[row][out];
      ++in;
    });
    tensors[filed.name + ".weight"] = Tensor::of(weights, filed.shape);
    tensors[filed.name + ".bias"] =
        Tensor::of(std::span(layer[layer.rows - 1], outputs), {outputs});
  });
  return tensors;
}

}  // namespace qlearn::deep
