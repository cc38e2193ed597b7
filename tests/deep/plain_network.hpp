#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <string>
#include <vector>

#include "core/tensor.hpp"
#include "qlearn/spaces.hpp"

namespace qlearn::deep {

/// A policy's tensors as docs/networks.md defines them, in double precision.
struct PlainNetwork {
  using Numbers = std::vector<double>;

  explicit PlainNetwork(const Tensors& saved) : tensors(saved) {
    for (const auto& [name, tensor] : saved) {
      if (tensor.dtype != "F32") continue;
      const auto values = read_tensor<float>(saved, name, tensor.shape);
      numbers[name].assign(values.begin(), values.end());
    }
  }

  Numbers q_values(const Spaces& spaces, Observation observation) const {
    Numbers x(observation.values.begin(), observation.values.end());
    if (spaces.image) x = features(*spaces.image, observation.pixels);
    for (int i = 0; numbers.contains(name("layers", i, "bias")); ++i) {
      if (i > 0) activate(x);
      Numbers y = numbers.at(name("layers", i, "bias"));
      const double* weight = numbers.at(name("layers", i, "weight")).data();
      const double *first = x.data(), *last = first + x.size();
      for (double& sum : y) {
        for (const double* input = first; input < last;) sum += *weight++ * *input++;
      }
      x = y;
    }
    return x;
  }

  Tensors tensors;
  bool is_padded = false;
  std::map<std::string, Numbers> numbers;

 private:
  static std::string name(const char* kind, int layer, const char* part) {
    return fmt::format("{}.{}.{}", kind, layer, part);
  }

  void activate(Numbers& x) const {
    double mean = 0, square = 0;
    for (const double value : x) {
      mean += value / x.size();
      square += value * value / x.size();
    }
    const bool layer_norm = tensors.at("layer_norm").bytes[0] != std::byte{0};
    for (double& value : x) {
      if (layer_norm) value = (value - mean) / std::sqrt(square - mean * mean + 1e-5);
      value = std::max(value, 0.0);
    }
  }

  Numbers features(Image image, std::span<const std::uint8_t> pixels) const {
    const auto& background = tensors.at("input.background").bytes;
    Numbers x;
    for (const int pixel : pixels) {
      const auto behind = static_cast<int>(background[x.size() % background.size()]);
      x.push_back((pixel - behind) * numbers.at("input.scale")[0]);
    }
    if (is_padded) pad(image, x);
    for (int i = 0; numbers.contains(name("convolutions", i, "bias")); ++i) convolve(i, image, x);
    return x;
  }

  static void pad(Image& image, Numbers& x) {
    Image larger = image;
    for (int* side : {&larger.height, &larger.width}) {
      while (*side < 36 || *side % 8 != 4) ++*side;
    }
    Numbers y(larger.bytes());
    for (int row = 0; row < image.channels * image.height; ++row) {
      std::copy_n(&x[row * image.width], image.width,
                  &y[(row / image.height * larger.height + row % image.height) * larger.width]);
    }
    image = larger;
    x = y;
  }

  void convolve(int layer, Image& image, Numbers& x) const {
    const Numbers& biases = numbers.at(name("convolutions", layer, "bias"));
    const double* weights = numbers.at(name("convolutions", layer, "weight")).data();
    const int side = tensors.at(name("convolutions", layer, "weight")).shape[2], stride = side / 2;
    const Image out{static_cast<int>(biases.size()), (image.height - side) / stride + 1,
                    (image.width - side) / stride + 1};
    Numbers y;
    for (int i = 0; i < out.bytes(); ++i) {
      const int filter = i / out.width / out.height, top = i / out.width % out.height * stride;
      const double* weight = weights + filter * image.channels * side * side;
      const double* corner = &x[top * image.width + i % out.width * stride];
      double sum = biases[filter];
      for (int row = 0; row < image.channels * side; ++row) {
        const double* input = corner + (row / side * image.height + row % side) * image.width;
        for (int column = 0; column < side; ++column) sum += *weight++ * input[column];
      }
      y.push_back(std::max(sum, 0.0));
    }
    image = out;
    x = y;
  }
};

}  // namespace qlearn::deep
