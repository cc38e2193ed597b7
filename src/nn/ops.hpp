#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "nn/architecture.hpp"
#include "nn/matrix.hpp"
#include "nn/records.hpp"
#include "qlearn/settings.hpp"
#include "rules/munchausen.hpp"

namespace qlearn::nn {

/// One step of Adam, with the corrections for its moments' zero start already folded in.
struct AdamStep {
  constexpr float scale() const { return gradient_scale * (clipping == nullptr ? 1 : *clipping); }

  float step_size, mean_rate, square_rate, epsilon_squared;
  float gradient_scale;   ///< The gradient is multiplied by this first,
  const float* clipping;  ///< and by what `Ops::clipping` left here, unless it is null.
};

/// What an update lowers: the mean over the batch, by its weights, of
///     loss(error) + cql (log sum exp Q - Q of the action taken)
/// where the sum is over the allowed actions.
struct Objective {
  float unit = 1;  ///< Errors and values are measured in this.
  Loss loss = Loss::squared;
  float cql = 0;
};

/// A pixel enters a network as (byte - background) * scale.
struct Contrast {
  const std::uint8_t* background;  ///< One frame, in the back end's memory.
  float scale;
};

inline constexpr float layer_norm_epsilon = 1e-5F;

/// The batched operations that an update is made of, apart from the layers' products.
/// A batch is a matrix with one row for each feature and one column for each transition.
///
/// Matrices and arrays lie in the back end's memory. A `Given` lies in the host's, and may change
/// as soon as the call returns.
class Ops {
 public:
  template <class T>
  using Given = std::span<const T>;

  /// out = (x - mean) * scale, where x is the observation at `offset` in each record.
  virtual void gather(const Sample& sample, std::size_t offset, Given<float> mean,
                      Given<float> scale, Matrix out) const = 0;
  /// The same for states, with one row for each value of each of their factors.
  virtual void gather_one_hot(const Sample& sample, std::size_t offset, Given<State> factors,
                              Matrix out) const = 0;

  /// out = base + factors * (down across^T), where a `base` with no data counts as zeros.
  virtual void add_outer(ConstMatrix base, ConstMatrix factors, Given<float> down,
                         Given<float> across, Matrix out) const = 0;
  /// `fold_row` and `split_row`, for each row.
  virtual void fold_dueling(ConstMatrix weights, Matrix layer) const = 0;
  virtual void split_dueling(ConstMatrix layer, float factor, Matrix weights) const = 0;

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

  /// Writes the factor that shortens a gradient to `limit`, where its head counts `unit` times.
  /// `factor` has room for `clipping_floats`.
  virtual void clipping(std::span<const float> body, std::span<const float> head, float unit,
                        float limit, float* factor) const = 0;
  static constexpr int clipping_floats = 256;
  /// Moves `values` a share of the way to `goal`. It is not for work that repeats.
  virtual void move_towards(std::span<float> values, const float* goal, float share) const = 0;
  virtual void adam(AdamStep step, const float* gradient, float* mean, float* square,
                    std::span<float> parameters) const = 0;

 protected:
  ~Ops() = default;
};

}  // namespace qlearn::nn
