#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "nn/ops.hpp"
#include "qlearn/archive.hpp"
#include "qlearn/random.hpp"

namespace qlearn::nn {

/// Dense layers, each but the last followed by ReLU, and before that by LayerNorm if it is on.
struct Architecture {
  int layers() const { return static_cast<int>(widths.size()) - 1; }
  int inputs() const { return widths.front(); }
  int outputs() const { return widths.back(); }
  int widest() const;
  bool operator==(const Architecture&) const = default;

  std::vector<int> widths;  ///< The inputs, each hidden layer, and the outputs.
  bool layer_norm = false;
};

/// One number for each weight of a network: the weights themselves, or their gradient.
///
/// A layer is a matrix with one row for each input and a last row of biases. Every layer's input
/// ends in a constant 1, so the biases need no code of their own. All layers lie in one array.
class Mlp {
 public:
  /// All zeros.
  explicit Mlp(Architecture architecture);
  /// Uniform within 1/sqrt(inputs) of zero.
  Mlp(Architecture architecture, Random random);

  static std::size_t floats(const Architecture& architecture);

  const Architecture& architecture() const { return architecture_; }
  Matrix layer(int index) { return layer_in(values_.data(), index); }
  ConstMatrix layer(int index) const { return layer_in(values_.data(), index); }
  std::span<float> values() { return values_; }
  std::span<const float> values() const { return values_; }
  /// The last layer, and the values of all before it.
  Matrix head() { return layer(architecture_.layers() - 1); }
  std::span<float> body() { return values().first(starts_[architecture_.layers() - 1]); }
  bool is_finite() const;
  void keep(Archive& archive) { archive("values", values_); }

  /// The floats of scratch memory that `evaluate` needs.
  std::size_t scratch_size() const { return 2 * scratch_row_; }
  /// The outputs for the one input that the aligned `scratch` starts with. They lie in `scratch`.
  std::span<const float> evaluate(float* scratch) const;

 private:
  template <class Float>
  MatrixOf<Float> layer_in(Float* values, int index) const {
    const int outputs = architecture_.widths[index + 1];
    return {values + starts_[index], architecture_.widths[index] + 1, outputs, padded(outputs)};
  }

  Architecture architecture_;
  std::vector<std::size_t> starts_;
  AlignedVector<float> values_;
  std::size_t scratch_row_;
  const CpuOps* ops_ = &cpu_ops();
};

}  // namespace qlearn::nn
