#pragma once

#include <span>
#include <vector>

#include "errors.hpp"
#include "qlearn/batch.hpp"

namespace qlearn::python {

/// The spaces that a `qlearn._spaces.Codec` describes.
Spaces spaces_of(nb::handle codec);

/// Copies Python's observations and masks into a batch. Whole numbers and arrays are read here,
/// and only other observations take a turn through the codec.
class Reader {
 public:
  explicit Reader(nb::handle codec);

  void read(nb::handle observation, Observations& into, int lane) const;
  /// None allows every action.
  void read_mask(nb::handle mask, Observations& into, int lane);

 private:
  nb::object encode_, expand_mask_;  ///< None where there is nothing to do.
  std::vector<Py_ssize_t> shape_;
  std::vector<float> flags_;
};

double to_reward(nb::handle reward);
bool to_flag(nb::handle flag);

}  // namespace qlearn::python
