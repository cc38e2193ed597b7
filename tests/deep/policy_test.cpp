#include <cmath>
#include <cstdint>
#include <thread>
#include <vector>

#include <gmock/gmock.h>

#include "deep/deep.hpp"
#include "deep/encoder.hpp"
#include "support/helpers.hpp"

namespace qlearn::deep {
namespace {

using testing::ElementsAre;
using testing::FloatNear;

Tensor floats(const std::vector<float>& values, const Tensor::Shape& shape) {
  return Tensor::of(values, shape);
}

/// Two inputs, two hidden units and three actions.
Tensors by_hand(std::uint8_t layer_norm = 0) {
  return {{"layer_norm", Tensor::of(std::vector{layer_norm}, {1})},
          {"input.mean", floats({1, 0}, {2})},
          {"input.scale", floats({0.5, 2}, {2})},
          {"layers.0.weight", floats({1, 2, -3, 0}, {2, 2})},
          {"layers.0.bias", floats({1, 1}, {2})},
          {"layers.1.weight", floats({1, 7, 2, 7, 3, 7}, {3, 2})},
          {"layers.1.bias", floats({0, 0, 0.5}, {3})}};
}

const Spaces two_numbers = Spaces::vector(2, 3);

std::vector<float> q_of(const Policy& policy, Observation observation) {
  std::vector<float> q(policy.spaces().actions);
  policy.q_values(observation, q);
  return q;
}

TEST(NetworkPolicy, ComputesWhatItsTensorsSay) {
  // The inputs are (1, 2), and the hidden layer is (6, -2) before ReLU.
  const std::vector<float> observation{3, 1};
  const auto policy = read_policy(two_numbers, by_hand());
  EXPECT_THAT(q_of(*policy, observation), ElementsAre(6, 12, 18.5));
  EXPECT_EQ(policy->act(observation), 2);
  EXPECT_EQ(policy->act(observation, ActionSet(3, {0, 1})), 1);

  // LayerNorm makes it (1, -1).
  EXPECT_THAT(q_of(*read_policy(two_numbers, by_hand(1)), observation),
              ElementsAre(FloatNear(1, 1e-5), FloatNear(2, 1e-5), FloatNear(3.5, 1e-5)));
}

TEST(NetworkPolicy, GivesBackTheSameTensors) {
  const auto policy = read_policy(two_numbers, by_hand(1));
  EXPECT_EQ(policy->kind(), "network");
  EXPECT_EQ(policy->tensors(), by_hand(1));
}

TEST(NetworkPolicy, TakesStatesOneHotByTheirFactors) {
  Spaces spaces = Spaces::finite(6, 1);
  spaces.factors = {2, 3};
  const auto policy = read_policy(spaces, {{"layer_norm", by_hand().at("layer_norm")},
                                           {"layers.0.weight", floats({10, 20, 1, 2, 3}, {1, 5})},
                                           {"layers.0.bias", floats({0}, {1})}});
  EXPECT_THAT(q_of(*policy, 1), ElementsAre(12));
  EXPECT_THAT(q_of(*policy, 5), ElementsAre(23));
}

TEST(NetworkPolicy, RefusesTensorsThatDoNotFit) {
  const auto reading = [](const std::string& name, const Tensor& tensor) {
    Tensors tensors = by_hand();
    tensors[name] = tensor;
    return [=] { read_policy(two_numbers, tensors); };
  };
  EXPECT_THAT(reading("layers.0.weight", floats({1, 2}, {2, 1})),
              is_refused_with("layers.0.weight", "2 inputs"));
  EXPECT_THAT(reading("layers.0.weight", floats({}, {0, 2})), is_refused_with("layers.0.weight"));
  EXPECT_THAT(reading("layers.1.weight", floats({1, 2}, {1, 2})), is_refused_with("3 actions"));
  EXPECT_THAT(reading("layers.1.bias", floats({1, 2}, {2})), is_refused_with("layers.1.bias"));
  EXPECT_THAT(reading("input.mean", floats({1, NAN}, {2})),
              is_refused_with("input.mean", "finite"));
  EXPECT_THAT([] { read_policy(two_numbers, {}); }, is_refused_with("missing"));
}

TEST(NetworkPolicy, ServesManyThreadsAtAnyWidth) {
  for (const int width : {64, 3000}) {
    const Settings given{.algo = Algo::dqn, .gamma = 0.9, .hidden = std::vector{width}};
    const auto policy =
        make_learner(two_numbers, choose_settings(given, two_numbers, {}), 1)->policy();
    std::vector<std::jthread> threads;
    for (const float x : {1.0F, 2.0F, 3.0F}) {
      const std::vector observation{x, -x};
      threads.emplace_back([=, expected = q_of(*policy, observation)] {
        for (int i = 0; i < 200; ++i) ASSERT_EQ(q_of(*policy, observation), expected);
      });
    }
  }
}

TEST(Moments, StandardiseInAnyUnitsAndLeaveOutWhatNeverChanges) {
  Encoder encoder(Spaces::vector(3, 1));
  Moments moments(3);
  moments.add(std::vector{1e6F + 1, 1e-12F, 7.0F}, encoder);
  moments.add(std::vector{1e6F + 5, 5e-12F, 7.0F}, encoder);
  std::vector<float> inputs(3);
  encoder.encode(std::vector{1e6F + 7, 7e-12F, 8.0F}, inputs.data());
  EXPECT_THAT(inputs, ElementsAre(2, FloatNear(2, 1e-5), 0));
}

}  // namespace
}  // namespace qlearn::deep
