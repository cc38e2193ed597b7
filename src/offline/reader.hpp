#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "offline/log.hpp"

namespace qlearn::offline {

/// Reads a log in one pass, on the hope that its states are labels and its episodes stand one after
/// another. Where a hope fails, it starts again without it.
class Reader {
 public:
  /// `settings` has its gamma and seed. It and `source` must outlive the reader. `poll` is called
  /// now and then, and may throw to give up.
  Reader(const LogSource& source, const Settings& settings, std::function<void()> poll = {});

  Log read();

  bool has_probabilities() const { return rows_.table().columns().has(Role::probability); }
  /// After `read`: hands over every step once more, numbered as in the log.
  void replay(Sink& sink);

 private:
  enum class Order : std::uint8_t { one_by_one, interleaved, unsorted };

  /// False if it must start again.
  bool pass(Sink& sink);
  void describe(const Layout& layout, Log& log) const;

  const Settings& settings_;
  std::function<void()> poll_;
  Rows rows_;
  Order order_ = Order::one_by_one;
  std::int64_t row_count_ = 0, breaks_ = 0, repeats_ = 0;
  std::vector<std::uint32_t> state_ranks_, action_ranks_;
};

}  // namespace qlearn::offline
