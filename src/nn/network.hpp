#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "nn/architecture.hpp"
#include "nn/array.hpp"
#include "nn/cpu/cpu_ops.hpp"
#include "qlearn/random.hpp"

namespace qlearn::nn {

/// A layer's weights, with a mark by which a back end knows whether its copy of them is stale.
struct Weights {
  ConstMatrix matrix;
  std::uint64_t version;
};

/// One number for each weight of a network: the weights themselves, or their gradient.
///
/// A layer is a matrix with one row for each input and a last row of biases. Every dense layer's
/// input ends in a constant 1, so its biases need no code of their own. All layers lie in one
/// array, the convolutions first.
class Network {
 public:
  /// All zeros.
  explicit Network(Architecture architecture, const Memory& memory = host_memory());
  /// Random weights, on the host.
  Network(Architecture architecture, Random random);
  Network(const Network& other, const Memory& memory);

  static std::size_t floats(const Architecture& architecture);

  const Architecture& architecture() const { return architecture_; }
  Weights weights(int index) const { return {layer(index), version_}; }
  Weights filter_weights(int index) const { return {filters(index), version_}; }

  /// A dense layer.
  Matrix layer(int index) { return layer_in(changed(), index); }
  ConstMatrix layer(int index) const { return layer_in(values_.data(), index); }
  /// A convolution, with one column for each filter.
  Matrix filters(int index) { return filters_in(changed(), index); }
  ConstMatrix filters(int index) const { return filters_in(values_.data(), index); }

  std::span<float> values() { return {changed(), values_.size()}; }
  std::span<const float> values() const { return {values_.data(), values_.size()}; }
  /// The values of the convolutions, of the dense layers, and of all but the last layer.
  std::span<float> torso() { return values().first(start_of(0)); }
  std::span<float> dense() { return values().subspan(start_of(0)); }
  std::span<float> body() { return values().first(start_of(architecture_.layers() - 1)); }
  Matrix head() { return layer(architecture_.layers() - 1); }

  /// From a network of the same architecture.
  void copy_from(const Network& other);
  bool is_finite() const;
  void keep(Archive& archive);

  /// The floats of scratch memory that `evaluate` needs.
  std::size_t scratch_size() const { return 2 * scratch_row_; }
  /// The dense layers' outputs, on the host, for the one input that the aligned `scratch` starts
  /// with. They lie in `scratch`.
  std::span<const float> evaluate(float* scratch) const;

 private:
  float* changed() {
    ++version_;
    return values_.data();
  }
  std::size_t start_of(int layer) const { return starts_[convolutions_ + layer]; }

  template <class Float>
  MatrixOf<Float> layer_in(Float* values, int index) const {
    const int outputs = architecture_.widths[index + 1];
    return {values + start_of(index), architecture_.widths[index] + 1, outputs, padded(outputs)};
  }
  template <class Float>
  MatrixOf<Float> filters_in(Float* values, int index) const {
    const Convolution& shape = architecture_.torso->layers[index];
    return {values + starts_[index], shape.inputs() + 1, shape.filters, padded(shape.filters)};
  }

  Architecture architecture_;
  int convolutions_;
  std::vector<std::size_t> starts_;
  Array<float> values_;
  std::uint64_t version_ = 0;
  std::size_t scratch_row_;
  const CpuOps* ops_ = &cpu_ops();
};

}  // namespace qlearn::nn
