#include "present/export_parts.hpp"

#include <algorithm>
#include <numeric>
#include <ranges>
#include <utility>

namespace qlearn::present {

FlatTable::FlatTable(const tabular::TablePolicy& table) : index(table.index()) {
  std::vector<State> order(index.rows());
  std::iota(order.begin(), order.end(), 0);
  if (index.is_hashed()) {
    std::ranges::sort(order, {}, [&](State row) { return table.key_of(row); });
    for (const State row : order) keys.push_back(table.key_of(row));
    keys.push_back(0);
  }
  const int width = table.spaces().actions;
  q.resize((order.size() + 1) * width);
  for (const State row : order) {
    std::copy_n(table.row(row).values, width, &q[actions.size() * width]);
    actions.push_back(table.contents().actions[row]);
  }
  actions.push_back(tabular::TablePolicy::no_action);
}

FlatNetwork::FlatNetwork(const deep::QNetwork& network, const Tensors& tensors)
    : encoder(network.encoder), layer_norm(network.layers.architecture().layer_norm) {
  State stride = 1, first = encoder.inputs;
  for (const State size : encoder.factors | std::views::reverse) {
    first -= size;
    digits.push_back({std::exchange(stride, stride * size), size, first});
  }
  const auto& torso = network.layers.architecture().torso;
  for (int i = 0; i < network.layers.architecture().convolutions(); ++i) {
    const std::string name = fmt::format("convolutions.{}.", i);
    const Tensor::Shape& shape = tensors.at(name + "weight").shape;
    convolutions.push_back({shape, torso->layers[i].stride * torso->window(i).block,
                            i == 0 ? torso->frame.below : 0, i == 0 ? torso->frame.beside : 0,
                            read_tensor<float>(tensors, name + "weight", shape),
                            read_tensor<float>(tensors, name + "bias", {shape[0]})});
  }
  for (int i = 0; i < network.layers.architecture().layers(); ++i) {
    const nn::ConstMatrix matrix = network.layers.layer(i);
    Layer& layer = layers.emplace_back(Layer{matrix.rows - 1, matrix.columns});
    for (int row = 0; row < matrix.rows; ++row) {
      auto& values = row < layer.inputs ? layer.weights : layer.biases;
      values.insert(values.end(), matrix[row], matrix[row] + matrix.columns);
    }
  }
}

std::variant<FlatTable, FlatNetwork> flatten(const Policy& policy) {
  if (const auto* table = dynamic_cast<const tabular::TablePolicy*>(&policy)) {
    return FlatTable(*table);
  }
  const auto* stored = dynamic_cast<const StoredPolicy*>(&policy);
  if (stored == nullptr) refuse("only a policy that qlearn made can be exported");
  const Tensors tensors = stored->tensors();
  return FlatNetwork(deep::QNetwork::from(policy.spaces(), tensors), tensors);
}

std::string input_layout(const Spaces& spaces) {
  if (const auto& image = spaces.image) {
    return fmt::format("An observation is {} channels of {} rows of {} bytes.", image->channels,
                       image->height, image->width);
  }
  if (spaces.kind == Spaces::Kind::vector) {
    return fmt::format("An observation is {} numbers, as the world gives them.", spaces.size);
  }
  if (spaces.kind == Spaces::Kind::keyed) return "A state is the world's 64-bit key.";
  const std::string range = fmt::format("A state is a number from 0 to {}", spaces.states - 1);
  if (spaces.grid) return fmt::format("{}: row * {} + column.", range, spaces.grid->columns);
  if (!spaces.state_labels.empty()) return range + ": the place of its label.";
  if (spaces.factors.size() < 2) return range + ".";
  return fmt::format("{}: its parts, of sizes {}, as digits with the last lowest.", range,
                     fmt::join(spaces.factors, ", "));
}

}  // namespace qlearn::present
