#pragma once

#include <cstddef>
#include <vector>

#include "offline/log.hpp"

namespace qlearn::offline {

/// Adds up moves that are alike. It is a hash table that takes them in batches, so that their cache
/// misses overlap.
class MoveCounter {
 public:
  void add(const Move& move) {
    waiting_.push_back(move);
    if (waiting_.size() == batch) flush();
  }
  /// Hands over the sums, and is empty again.
  std::vector<Move> take();

 private:
  static constexpr std::size_t batch = 64;

  void flush();
  void insert(const Move& move);
  std::size_t home_of(const Move& move) const;

  std::vector<Move> waiting_;
  std::vector<Move> slots_;  ///< A count of 0 marks a free one.
  std::size_t filled_ = 0;
};

}  // namespace qlearn::offline
