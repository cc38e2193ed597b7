#pragma once

#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "core/ends.hpp"
#include "core/learner.hpp"
#include "qlearn/random.hpp"
#include "qlearn/world.hpp"

namespace qlearn::run {

/// Endless episodes in each lane of a world: applies the time limit, adds up returns, and restarts.
/// One round is: fill `actions()`, `step()`, look at `transitions()`, `move_on()`.
class Episodes {
 public:
  struct Finished {
    int lane;
    double total_reward;
    std::int64_t length;
    End end;  ///< End::restarted if the world lost the episode.
  };

  /// A `time_limit` of 0 means none.
  Episodes(const WorldSpec& spec, int lanes, std::uint64_t seed, std::int64_t time_limit);

  int lanes() const { return static_cast<int>(actions_.size()); }
  const Observations& now() const { return now_; }
  std::span<Action> actions() { return actions_; }
  Transitions transitions() const { return {now_, actions_, outcomes_}; }
  /// Steps taken in the lane's present episode; -1 while the world has yet to restart it.
  std::int64_t age(int lane) const { return clock_.round - began_[lane]; }
  bool restarts_by_stepping() const { return restarts_by_stepping_; }

  void step();
  /// Fills `actions()` with allowed ones, drawn evenly, and steps.
  void step_at_random(Random& random);
  /// Cuts the lane's episode at the step just taken.
  void cut(int lane) {
    if (outcomes_.ends[lane] == End::none) outcomes_.ends[lane] = End::truncated;
  }

  /// Calls `finish(Finished)` for each episode that the step ended, and starts the next.
  template <class Finish>
  void move_on(Finish finish) {
    std::swap(now_, outcomes_.next);
    for_each_ended(outcomes_.ends.data(), {0, lanes()}, [&](int lane) {
      const End end = outcomes_.ends[lane];
      const double total_reward = std::exchange(returns_[lane], 0);
      if (end == End::restarted) {
        if (age(lane) > 0) finish(Finished{lane, total_reward, age(lane) - 1, end});
        began_[lane] = clock_.round;
        return;
      }
      finish(Finished{lane, total_reward, age(lane), end});
      began_[lane] = clock_.round + (restarts_by_stepping_ ? 1 : 0);
      world_->reset(lane, now_);
    });
  }

  /// Drops the episodes under way, and opens the world anew.
  void reopen(std::uint64_t seed);

  /// False if the world cannot save or restore its episodes.
  bool keep(Archive& archive);

 private:
  void apply_time_limit();

  const WorldSpec& spec_;
  std::int64_t time_limit_;
  std::unique_ptr<World> world_;
  bool restarts_by_stepping_ = false;
  Observations now_;
  std::vector<Action> actions_;
  Outcomes outcomes_;
  std::vector<double> returns_;
  std::vector<std::int64_t> began_;
  struct {
    std::int64_t round, first_deadline;
  } clock_{};
};

}  // namespace qlearn::run
