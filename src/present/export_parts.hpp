#pragma once

#include <string>
#include <variant>
#include <vector>

#include "deep/q_network.hpp"
#include "tabular/table_policy.hpp"

/// What the exports to C and to ONNX have in common.
namespace qlearn::present {

/// A table with its rows in the order of their keys, and a last row for any other state.
struct FlatTable {
  explicit FlatTable(const tabular::TablePolicy& table);

  std::size_t rows() const { return actions.size() - 1; }

  const tabular::RowIndex& index;
  std::vector<State> keys;  ///< Of a hashed index, for every row; the last row's is 0.
  std::vector<float> q;
  std::vector<Action> actions;
};

struct FlatNetwork {
  struct Layer {
    int inputs, outputs;
    std::vector<float> weights;  ///< A row for each input.
    std::vector<float> biases;
  };

  /// One part of a state turns on the input `first + state / stride % size`.
  struct Digit {
    State stride, size, first;
  };

  struct Convolution {
    Tensor::Shape shape;  ///< Filters, channels, rows, columns.
    int stride;
    int below, beside;  ///< Zeros that are added to its input.
    std::vector<float> weights, biases;
  };

  FlatNetwork(const deep::QNetwork& network, const Tensors& tensors);

  deep::Encoder encoder;
  std::vector<Digit> digits;
  std::vector<Convolution> convolutions;  ///< Their features come out with the channels last.
  std::vector<Layer> layers;
  bool layer_norm;
};

std::variant<FlatTable, FlatNetwork> flatten(const Policy& policy);

/// What the input is, in a sentence that holds none of the user's own text.
std::string input_layout(const Spaces& spaces);

}  // namespace qlearn::present
