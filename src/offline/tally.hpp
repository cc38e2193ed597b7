#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "core/statistics.hpp"
#include "offline/move_counter.hpp"

namespace qlearn::offline {

/// Counts steps as they come. Which endings were time-outs shows only when all have come.
class Tally final : public Sink {
 public:
  void add(const Step& step, Episode& episode) override;

  /// Applies the rules for ends, says which, and fills `log`, whose spaces are set.
  void finish(const Layout& layout, std::span<const std::uint32_t> state_ranks,
              std::span<const std::uint32_t> action_ranks, Log& log);

 private:
  MoveCounter going_on_, ended_, cut_, unmarked_;
  MoveCounter at_longest_;  ///< The doubtful endings of the longest episodes so far.
  std::int64_t longest_ = 0, as_long_ = 0;
  std::vector<std::array<std::uint32_t, folds>> starts_;
  Mean discounted_, undiscounted_;
};

}  // namespace qlearn::offline
