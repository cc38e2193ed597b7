#pragma once

#include <cstdint>
#include <vector>

#include "deep/loader.hpp"
#include "deep/replay.hpp"
#include "rules/row.hpp"

namespace qlearn::deep {

/// Finds the Q values of a set count of observations as one batch, which is how convolutions and a
/// GPU work best.
class Appraiser {
 public:
  Appraiser(const nn::Backend& backend, const Spaces& spaces, const nn::Architecture& architecture,
            int count);

  int count() const { return static_cast<int>(picks_.size()); }
  void set(int index, Observation observation);
  /// Values all that were set.
  void appraise(const Loader& loader, const nn::Network& network);
  /// It lasts until the next `appraise`.
  rules::Row q_values(int index) const;

 private:
  const nn::Backend& backend_;
  Replay seen_;
  std::vector<std::uint32_t> picks_;
  nn::Pass pass_;
  nn::Buffer outputs_;
  nn::ConstMatrix q_{};
};

}  // namespace qlearn::deep
