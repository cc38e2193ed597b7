#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "nn/matrix.hpp"
#include "nn/records.hpp"
#include "qlearn/settings.hpp"
#include "rules/munchausen.hpp"

namespace qlearn::nn {

/// What happens to a product on its way to memory.
enum class Finish : std::uint8_t {
  store,
  relu,
  gate,  ///< ReLU's gradient: zero wherever the value that it replaces was not positive.
};

/// One step of Adam, with the corrections for its moments' zero start already folded in.
struct AdamStep {
  float step_size, mean_rate, square_rate, epsilon_squared;
  float gradient_scale;  ///< The gradient is multiplied by this first.
};

/// What an update lowers: the mean over the batch, by its weights, of
///     loss(error) + cql (log sum exp Q - Q of the action taken)
/// where the sum is over the allowed actions.
struct Objective {
  float unit = 1;  ///< Errors and values are measured in this.
  Loss loss = Loss::squared;
  float cql = 0;
};

inline constexpr float layer_norm_epsilon = 1e-5F;

/// The batched operations that an update is made of, and all that a back end has to provide.
/// A batch is a matrix with one row for each feature and one column for each transition.
class Ops {
 public:
  /// out = (x - mean) * scale, where x is the observation at `offset` in each record.
  virtual void gather(const Sample& sample, std::size_t offset, const float* mean,
                      const float* scale, Matrix out) const = 0;
  /// The same for states, with one row for each value of each of their factors.
  virtual void gather_one_hot(const Sample& sample, std::size_t offset,
                              std::span<const State> factors, Matrix out) const = 0;

  /// c = a b, where `a` has c.rows rows and b.rows columns.
  virtual void multiply(Strided a, ConstMatrix b, Matrix c, Finish finish) const = 0;
  /// Reads `from` up to padded(from.rows) rows, writes `to` up to padded(to.rows), and leaves
  /// zeros in the padding of its columns.
  virtual void transpose(ConstMatrix from, Matrix to) const = 0;

  /// out = base + factors * (down across^T), where a `base` with no data counts as zeros.
  virtual void add_outer(ConstMatrix base, ConstMatrix factors, const float* down,
                         const float* across, Matrix out) const = 0;

  /// Gives each column of `z` mean 0 and variance 1, in place, and writes its ReLU to `out`.
  virtual void layer_norm(Matrix z, float* inverse_spread, Matrix out) const = 0;
  /// Takes a gradient back through the normalisation that left `z`, in place.
  virtual void layer_norm_gradient(ConstMatrix z, const float* inverse_spread,
                                   Matrix gradient) const = 0;

  /// Each record's TD target, where `picker` chooses the next action and `valuer` values it.
  virtual void td_targets(const Sample& sample, ConstMatrix picker, ConstMatrix valuer,
                          float* targets) const = 0;
  /// The same by Munchausen's rule, where `before` holds the values of the states acted in.
  virtual void munchausen_targets(const Sample& sample, rules::Munchausen rule, ConstMatrix before,
                                  ConstMatrix picker, ConstMatrix valuer, float* targets) const = 0;
  /// Writes the TD errors, and replaces `q` by the objective's gradient.
  virtual void td_gradient(const Sample& sample, const Objective& objective, const float* targets,
                           float* errors, Matrix q) const = 0;

  // The arrays below are aligned, and of the same padded length.

  /// The sum of the squares of `values` times `scale`.
  virtual float squared_norm(std::span<const float> values, float scale) const = 0;
  /// Moves `values` a share of the way to `goal`.
  virtual void move_towards(std::span<float> values, const float* goal, float share) const = 0;
  virtual void adam(AdamStep step, const float* gradient, float* mean, float* square,
                    std::span<float> parameters) const = 0;

 protected:
  ~Ops() = default;
};

/// The CPU also acts, one observation at a time.
class CpuOps : public Ops {
 public:
  /// LayerNorm and ReLU along one aligned and padded row.
  virtual void layer_norm_row(std::span<float> row) const = 0;

 protected:
  ~CpuOps() = default;
};

/// The kernels for the best instruction set that this CPU has.
const CpuOps& cpu_ops();

}  // namespace qlearn::nn
