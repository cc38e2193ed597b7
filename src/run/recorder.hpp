#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

#include "core/learner.hpp"

namespace qlearn::run {

/// Writes transitions as a log that `fit` reads.
class Recorder {
 public:
  /// Writes the header. `spaces` must outlive it.
  Recorder(const Spaces& spaces, std::ostream& out);

  void add(const Transitions& transitions, Lanes lanes);
  /// Every lane's next transition begins an episode.
  void restart() { episodes_.clear(); }
  void restart(int lane) {
    if (lane < std::ssize(episodes_)) episodes_[lane] = 0;
  }

 private:
  void append(Observation observation);

  const Spaces& spaces_;
  std::ostream& out_;
  std::vector<std::string> action_cells_;
  std::vector<std::int64_t> episodes_;  ///< Each lane's, from 1; 0 between episodes.
  std::int64_t begun_ = 0;
  std::string row_;
};

/// Calls `work` with a recorder that writes the new `file`, or with null if there is none to write.
void with_recorder(const std::optional<std::string>& file, const Spaces& spaces,
                   const std::function<void(Recorder*)>& work);

}  // namespace qlearn::run
