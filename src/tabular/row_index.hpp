#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include <tsl/robin_map.h>

#include "core/learner.hpp"
#include "qlearn/random.hpp"

namespace qlearn::tabular {

/// Finds an observation's row in a table. States that are few enough are their own rows, and others
/// get rows as they are met. A vector is first cut into `bins` ranges along each of its numbers.
class RowIndex {
 public:
  /// The range that one number's bins cut evenly.
  struct Axis {
    double low, high;
    bool squashed;  ///< Unbounded, so the bins cut x / (1 + |x|), and widen away from zero.
  };

  /// `bins` has one count for each number of a vector, and is empty for other spaces.
  RowIndex(const Spaces& spaces, std::vector<int> bins);

  bool is_hashed() const { return dense_rows_ == 0; }
  std::size_t rows() const { return is_hashed() ? keys_.size() : dense_rows_; }
  std::span<const int> bins() const { return bins_; }
  std::span<const Axis> axes() const { return axes_; }
  /// The key of each row of a hashed index.
  std::span<const State> keys() const { return keys_; }

  std::optional<State> find(Observation observation) const;
  State add(State key);

  /// The rows of `lanes`, indexed by lane, with new ones added. May be a view of `scratch`.
  const State* rows_of(const Observations& observations, Lanes lanes, std::span<State> scratch) {
    if (!is_hashed() && bins_.empty()) return observations.states.data();
    for (int lane = lanes.begin; lane < lanes.end; ++lane) {
      scratch[lane] = add(key_of(observations[lane]));
    }
    return scratch.data();
  }

  void keep(Archive& archive);

 private:
  struct Scramble {
    std::size_t operator()(State key) const { return Random(key).bits(); }
  };

  State key_of(Observation observation) const;

  std::vector<int> bins_;
  std::vector<Axis> axes_;
  std::size_t dense_rows_ = 0;
  std::vector<State> keys_;
  tsl::robin_map<State, std::uint32_t, Scramble> row_of_key_;
};

}  // namespace qlearn::tabular
