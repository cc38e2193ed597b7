#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "nn/ops.hpp"

namespace qlearn::nn {

/// What happens to a product on its way to memory.
enum class Finish : std::uint8_t {
  store,
  add,
  relu,
  gate,  ///< ReLU's gradient: zero wherever the value that it replaces was not positive.
};

/// A matrix that is read one number at a time, so that it can lie either way round.
struct Strided {
  static constexpr Strided of(ConstMatrix m) { return {m.data, m.stride, 1}; }
  static constexpr Strided transposed(ConstMatrix m) { return {m.data, 1, m.stride}; }

  const float* data;
  std::ptrdiff_t row_step, column_step;
};

/// A vector, by those of its numbers that are not zero.
struct Sparse {
  constexpr std::ptrdiff_t index(int i) const { return places[i] - origin; }

  const std::int32_t* places;
  const float* values;
  int count;
  std::int32_t origin = 0;
};

/// The same for a matrix, row by row. A number's place is its distance from the matrix's start.
struct Lists {
  /// As one vector, which starts where the first of them does.
  constexpr Sparse rows(int first, int count = 1) const {
    const std::int32_t start = starts[first];
    return {places + start, values + start, starts[first + count] - start, first * stride};
  }

  std::int32_t *starts, *places;
  float* values;
  std::int32_t stride;
};

/// What only the CPU's back ends use.
class CpuOps : public Ops {
 public:
  /// c = a b, where `a` has c.rows rows and b.rows columns.
  virtual void multiply(Strided a, ConstMatrix b, Matrix c, Finish finish) const = 0;
  /// It leaves zeros in the padding of `to`.
  virtual void transpose(ConstMatrix from, Matrix to) const = 0;

  /// It may write a vector past the last list's end.
  virtual void list_nonzeros(ConstMatrix matrix, const Lists& lists) const = 0;
  /// out += x b, where b needs no alignment, and is padded to eight columns.
  void add_product(const Sparse& x, const ConstMatrix& b, float* out) const {
    if (x.count > 0) add_rows(x, b, out);
  }
  /// Adds the biases to each row, and takes its ReLU.
  virtual void activate(Matrix rows, const float* biases) const = 0;
  /// out = a x, but only where `wanted` has a number. x is padded with zeros.
  virtual void multiply_where(const Sparse& wanted, ConstMatrix a, const float* x,
                              float* out) const = 0;

  /// Lays one image's frames side by side, in `torso.depth` numbers a patch, of which it leaves the
  /// padding alone. `out` holds floats, or their upper halves in bf16.
  virtual void gather_image(const Torso& torso, const std::byte* frames, const FrameId* ids,
                            Contrast contrast, Precision precision, void* out) const = 0;

  /// LayerNorm and ReLU along one aligned and padded row.
  virtual void layer_norm_row(std::span<float> row) const = 0;

 protected:
  ~CpuOps() = default;

  virtual void add_rows(const Sparse& x, const ConstMatrix& b, float* out) const = 0;
};

/// The kernels for the best instruction set that this CPU has.
const CpuOps& cpu_ops();

}  // namespace qlearn::nn
