#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "deep/sum_tree.hpp"
#include "qlearn/random.hpp"

namespace qlearn::deep {

/// Prioritised replay: a slot is drawn in proportion to priority^alpha, and weighted by its
/// chance^-beta. With beta 1 the weights undo the preference, so that no mean is biased.
class Priorities {
 public:
  static constexpr double bytes_a_slot = 10;

  Priorities(std::size_t slots, int batch, float alpha);

  /// A new transition gets the highest priority so far, so that it is soon replayed.
  void add(std::size_t slot) { tree_.resize(slot, highest_); }
  void remove(std::size_t slot) { tree_.resize(slot, 0); }
  /// It is told apart from its neighbours from about 1/1000 to 1000 after the power.
  void set(std::size_t slot, float priority);

  /// Draws a batch, one from each equal part of the total. Gives their weights, the largest 1.
  std::span<const float> draw(Random& random, float beta, std::span<std::uint32_t> picks);

  void keep(Archive& archive) {
    archive.part("tree", tree_);
    archive("highest", highest_);
  }

 private:
  static constexpr std::int64_t one = 1 << 10;

  SumTree tree_;
  float alpha_;
  std::int64_t highest_ = one;
  std::vector<std::int64_t> points_;
  std::vector<float> weights_;
};

}  // namespace qlearn::deep
