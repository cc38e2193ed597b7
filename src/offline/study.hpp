#pragma once

#include <memory>

#include "core/learner.hpp"
#include "offline/importance.hpp"
#include "offline/log.hpp"
#include "qlearn/run.hpp"

namespace qlearn::offline {

/// Thrown where the callback has said to stop.
struct Interrupted {};

/// Asks the callback, in work that has no progress to report.
inline std::function<void()> poll_of(const Callback& callback) {
  return [&callback] {
    if (callback && callback({}) != Order::go_on) throw Interrupted();
  };
}

/// Learning from one log, and judging policies by it.
class Study {
 public:
  virtual ~Study() = default;

  /// Learns from every row. If it is interrupted, it keeps what it has.
  virtual void learn(Fitted& fitted) = 0;
  /// Estimates the value of what `learn` gave: each fold judges a policy learned from the others.
  /// Returns those policies' actions.
  virtual Choices cross_fit(Assessment& assessment) = 0;
  /// Estimates the value of a policy that owes nothing to the log, given its action in each state.
  virtual void assess(const std::vector<Action>& choices, const Policy& policy,
                      Assessment& assessment) = 0;
};

/// Each refuses the settings that it does not use, and fills in the rest. `log`, `settings` and
/// `callback` must outlive it.
std::unique_ptr<Study> table_study(const Log& log, Settings& settings, const Callback& callback);
std::unique_ptr<Study> network_study(const Log& log, Settings& settings, const Callback& callback);

/// The share of logged steps that took the chosen action.
double agreement(const Log& log, const std::vector<Action>& choices);
/// The policy's action in each of the log's states; -1 where it has none.
std::vector<Action> choices_of(const Policy& policy, const Log& log);

}  // namespace qlearn::offline
