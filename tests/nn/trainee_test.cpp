#include "nn/trainee.hpp"

#include <cmath>
#include <numeric>

#include <gmock/gmock.h>

#include "nn/every_target.hpp"

namespace qlearn::nn {
namespace {

using testing::ElementsAre;

std::span<const float> row_of(ConstMatrix matrix, int row) {
  return {matrix[row], static_cast<std::size_t>(matrix.columns)};
}

/// Checks `gradient` against central differences of the sum of `pull` times `output()`.
template <class Output>
void expect_gradient(Matrix parameters, ConstMatrix gradient, std::span<const float> pull,
                     const Output& output) {
  const auto loss_if_moved = [&](float& parameter, float by) {
    parameter += by;
    const double loss = std::inner_product(pull.begin(), pull.end(), output().begin(), 0.0);
    parameter -= by;
    return loss;
  };
  const auto slope = [&](int row, int column) {
    float& parameter = parameters[row][column];
    return loss_if_moved(parameter, 0.5) - loss_if_moved(parameter, -0.5);
  };
  EXPECT_LT(largest_error(gradient, slope), 1e-5);
}

TEST(Dueling, FoldsToTheValuePlusCentredAdvantages) {
  Buffer layer(1, 3);
  Dueling head(host(), layer.view());
  std::ranges::copy(std::vector{1, 2, 6, 10}, head.weights()[0]);
  head.fold(layer.view());
  EXPECT_THAT(row_of(layer.view(), 0), ElementsAre(8, 9, 13));
  EXPECT_THAT(row_of(Dueling(host(), layer.view()).weights(), 0), ElementsAre(-2, -1, 3, 10));
}

TEST(Dueling, GradientMatchesFiniteDifferences) {
  Random random;
  Buffer layer(3, 16), pull(3, 16);  // The value's column starts a vector of its own.
  fill_with_noise(layer.view(), random);
  fill_with_noise(pull.view(), random);
  Dueling head(host(), layer.view());
  expect_gradient(head.weights(), head.gradient(pull.view()), pull.view().values(), [&] {
    head.fold(layer.view());
    return layer.view().values();
  });
}

TEST(Noise, IsAProductOfSignedRootsOfNormalsInTheOutputsUnit) {
  const Network zeros({{4, 2}});
  Noise noise(host(), zeros.architecture(), Random());
  constexpr int draws = 4000;
  double mean = 0, fourth_power = 0;
  for (int i = 0; i < draws; ++i) {
    noise.draw(4);  // The spreads start at 0.5 / sqrt(4), so the biases are the draws themselves.
    const ConstMatrix layer = noise.add_to(zeros).layer(0);
    ASSERT_NEAR(layer[0][0] * layer[4][1], layer[0][1] * layer[4][0], 1e-5);
    mean += layer[4][0] / draws;
    fourth_power += std::pow(layer[4][0], 4) / draws;
  }
  EXPECT_NEAR(mean, 0, 0.05);
  EXPECT_NEAR(fourth_power, 1, 0.08);
}

TEST(Noise, GradientMatchesFiniteDifferences) {
  const Architecture architecture{{3, 17, 2}};
  const Network means(architecture, Random(1)), pull(architecture, Random(2));
  on_every_target([&](const Ops& /*ops*/) {
    Noise noise(host(), architecture, Random());
    noise.draw(3);
    const Network gradient = noise.gradient(pull);
    for (const int i : {0, 1}) {
      expect_gradient(noise.spreads().layer(i), gradient.layer(i), pull.values(),
                      [&] { return noise.add_to(means).values(); });
    }
  });
}

/// A gradient with one number in each layer.
Network gradient_of(float body, float head) {
  Network gradient({{1, 1, 2}});
  gradient.layer(0)[0][0] = body;
  gradient.head()[0][0] = head;
  return gradient;
}

TEST(Trainee, MovesTheLastLayerInTheOutputsUnit) {
  // Adam's first step is its rate, against the gradient's sign.
  for (const bool dueling : {false, true}) {
    Trainee trainee(host(), gradient_of(0, 0), {.learning_rate = 0.01, .dueling = dueling});
    Network gradient = gradient_of(3, 0.004);
    trainee.step(gradient, 1000);
    EXPECT_NEAR(trainee.mean().layer(0)[0][0], -0.01, 1e-4);
    EXPECT_NEAR(trainee.mean().layer(1)[0][0], dueling ? -20 : -10, 0.1);  // V and A both move.
  }
}

TEST(Trainee, ClipsOnlyALongerGradient) {
  on_every_target([](const Ops& /*ops*/) {
    Trainee clipped(host(), gradient_of(0, 0), {.learning_rate = 0.01, .clip_norm = 5});
    Trainee plain(host(), gradient_of(0, 0), {.learning_rate = 0.01});
    // In a unit of 2, the second gradient is (12, 16), four times as long as it may be.
    for (Network gradient : {gradient_of(-1, 1), gradient_of(12, 8)}) clipped.step(gradient, 2);
    for (Network gradient : {gradient_of(-1, 1), gradient_of(3, 2)}) plain.step(gradient, 2);
    EXPECT_TRUE(std::ranges::equal(clipped.mean().values(), plain.mean().values()));
  });
}

}  // namespace
}  // namespace qlearn::nn
