#include "nn/pass.hpp"

#include <cmath>
#include <vector>

#include <gtest/gtest.h>

#include "nn/every_target.hpp"

namespace qlearn::nn {
namespace {

/// The outputs for one column of a batch, by the definition and in double precision.
std::vector<double> plain_forward(const Network& network, ConstMatrix input, int column) {
  std::vector<double> x(input.rows);
  for (int i = 0; i < input.rows; ++i) x[i] = input[i][column];
  for (int i = 0;; ++i) {
    const ConstMatrix layer = network.layer(i);
    std::vector<double> y(layer[layer.rows - 1], layer[layer.rows - 1] + layer.columns);
    double mean = 0, square = 0;
    for (int out = 0; out < layer.columns; ++out) {
      for (int in = 0; in < layer.rows - 1; ++in) y[out] += x[in] * layer[in][out];
      mean += y[out] / layer.columns;
      square += y[out] * y[out] / layer.columns;
    }
    if (i + 1 == network.architecture().layers()) return y;
    for (double& value : y) {
      if (network.architecture().layer_norm) {
        value = (value - mean) / std::sqrt(square - mean * mean + 1e-5);
      }
      value = std::max(value, 0.0);
    }
    x = y;
  }
}

TEST(Pass, ABatchAndASingleInputMatchThePlainNetwork) {
  for (const bool layer_norm : {false, true}) {
    on_every_target([&](const Ops& /*ops*/) {
      const Network network({{5, 100, 37, 18}, layer_norm}, Random(1));
      Pass pass(host(), network.architecture(), 19);
      Random random;
      fill_with_noise(pass.input(), random);
      const Matrix outputs = pass.forward(network);

      AlignedVector<float> scratch(network.scratch_size(), NAN);
      for (int column = 0; column < outputs.columns; ++column) {
        const auto plain = plain_forward(network, pass.input(), column);
        for (int i = 0; i < 5; ++i) scratch[i] = pass.input()[i][column];
        const auto single = network.evaluate(scratch.data());
        for (int out = 0; out < outputs.rows; ++out) {
          ASSERT_NEAR(outputs[out][column], plain[out], 1e-5);
          ASSERT_NEAR(single[out], plain[out], 1e-5);
        }
      }
    });
  }
}

/// The gradient of the sum of `weights` times the outputs, by central differences.
Network finite_differences(Network network, ConstMatrix input, ConstMatrix weights) {
  const auto loss = [&] {
    double sum = 0;
    for (int column = 0; column < input.columns; ++column) {
      const auto outputs = plain_forward(network, input, column);
      for (int out = 0; out < weights.rows; ++out) sum += weights[out][column] * outputs[out];
    }
    return sum;
  };
  Network gradient(network.architecture());
  for (std::size_t i = 0; i < network.values().size(); ++i) {
    float& value = network.values()[i];
    if (value == 0) continue;  // Padding, whose gradient must be zero.
    const float centre = value, above = centre + 1e-6F, below = centre - 1e-6F;
    value = above;
    const double higher = loss();
    value = below;
    gradient.values()[i] = static_cast<float>((higher - loss()) / (above - below));
    value = centre;
  }
  return gradient;
}

void check_gradient(const Architecture& architecture, int batch) {
  const Network network(architecture, Random(2));
  Random random;
  Buffer input(architecture.inputs(), batch), weights(architecture.outputs(), batch);
  fill_with_noise(input.view(), random);
  fill_with_noise(weights.view(), random);
  const Network expected = finite_differences(network, input.view(), weights.view());

  on_every_target([&](const Ops& /*ops*/) {
    const auto copy = [](ConstMatrix from, Matrix to) {
      std::copy(from[0], from[from.rows], to[0]);
    };
    Pass pass(host(), architecture, batch);
    Network gradient(architecture);
    copy(input.view(), pass.input());
    for (int round = 0; round < 2; ++round) {  // The second runs on what the first left behind.
      copy(weights.view(), pass.forward(network));
      pass.backward(network, gradient);
    }
    for (std::size_t i = 0; i < gradient.values().size(); ++i) {
      ASSERT_NEAR(gradient.values()[i], expected.values()[i], 1e-4) << "parameter " << i;
    }
  });
}

TEST(Pass, GradientsMatchFiniteDifferences) {
  check_gradient({{3, 17, 5, 2}, false}, 19);
  check_gradient({{1, 4, 18}, false}, 1);
}

TEST(Pass, GradientsMatchFiniteDifferencesThroughLayerNorm) {
  check_gradient({{3, 17, 5, 2}, true}, 19);
  check_gradient({{2, 6, 16, 7, 3}, true}, 3);
}

}  // namespace
}  // namespace qlearn::nn
