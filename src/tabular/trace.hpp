#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "qlearn/archive.hpp"
#include "rules/targets.hpp"

namespace qlearn::tabular {

/// The makings of a one-step target.
struct Backup {
  float reward, discount, next_value;

  float target() const { return rules::td_target(reward, discount, next_value); }
};

/// Keeps a table's first updates, to show their arithmetic.
class Trace {
 public:
  struct Update {
    std::uint64_t cell;
    float before;
    Backup backup;
    float alpha, after;
    std::uint64_t estimate = 0;  ///< In Double Q-learning, 1 or 2.
  };

  explicit Trace(std::size_t room) : room_(room) { updates_.reserve(room); }

  bool has_room() const { return room_ > 0; }
  /// Only while there is room.
  [[gnu::cold]] void add(const Update& update);

  /// As in "Q(A, right) ← 0 + 0.9 × 100 = 90". `name_of` a cell gives the "A, right".
  std::vector<std::string> lines(float gamma,
                                 const std::function<std::string(std::size_t)>& name_of) const;

  void keep(Archive& archive);

 private:
  std::size_t room_;
  std::vector<Update> updates_;
};

}  // namespace qlearn::tabular
