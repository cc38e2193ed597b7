#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "offline/dates.hpp"
#include "offline/states.hpp"
#include "qlearn/settings.hpp"

namespace qlearn::offline {

/// One row of a log, in numbers.
struct Row {
  static constexpr Action closing = -1;  ///< The row only supplies an episode's last state.

  Digest episode = 0;
  double time = 0, reward = 0;
  std::size_t place = 0;  ///< For messages.
  float probability = 1;
  std::uint32_t state = no_state, next = no_state;
  Action action = closing;
  bool terminated = false, truncated = false;
};

/// Reads a log's rows as often as it is asked, and numbers states and actions alike each time.
class Rows {
 public:
  /// Both must outlive it.
  Rows(const LogSource& source, const Settings& settings);

  void rewind();
  /// False at the end.
  bool next(Row& row);

  const Table& table() const { return *table_; }
  States& states() { return states_; }
  const Dictionary& actions() const { return actions_; }
  /// Whether each episode so far has had a higher id than the one before, so that none came back.
  bool ids_ascend() const { return ids_ascend_; }

 private:
  void read_step(Row& row);
  Action read_action();
  Digest read_episode();
  double read_time();
  DateOrder settle_date_order() const;
  float read_probability();

  const LogSource& source_;
  std::string columns_;
  std::optional<Table> table_;
  States states_;
  Dictionary actions_;
  std::size_t checked_actions_ = 0, fractional_actions_ = 0;
  bool is_at_start_ = true;

  std::string id_, spelled_id_;
  Digest episode_ = 0;
  bool ids_ascend_ = true;
  std::optional<bool> has_dates_;
  std::optional<DateOrder> date_order_;
  std::vector<std::string_view> pieces_;
};

}  // namespace qlearn::offline
