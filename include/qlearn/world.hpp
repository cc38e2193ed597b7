#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "qlearn/archive.hpp"
#include "qlearn/batch.hpp"
#include "qlearn/spaces.hpp"

namespace qlearn {

/// What a world declares about itself. Learners see this and samples, and nothing else.
struct Traits {
  /// The most that one step can pay.
  struct RewardBounds {
    double going_on;  ///< A step that does not terminate.
    double last;      ///< A step that does.
  };

  double gamma = 0.99;
  std::int64_t time_limit = 0;             ///< Episodes are cut at this length; 0 means never.
  std::optional<double> reward_threshold;  ///< The mean return at which the task counts as solved.
  std::optional<RewardBounds> best_reward;
  bool deterministic = false;  ///< A state and an action fix the outcome. Starts may still vary.
  bool costly = false;         ///< A step takes microseconds or more, so samples are worth saving.
  /// Rewards are points, whose sign is a steadier guide than their size, and most of the screen is
  /// still.
  bool is_arcade = false;
};

/// Several episodes of one task, stepped side by side. The caller applies the time limit.
class World {
 public:
  virtual ~World() = default;

  /// Starts a new episode in one lane, and writes its first observation there.
  virtual void reset(int lane, Observations& observations) = 0;

  /// Whether `reset` leaves a lane that just ended to the next `step`, which then reports
  /// End::restarted for it and gives the first observation.
  virtual bool restarts_by_stepping() const { return false; }

  /// Takes one allowed action in every lane. A lane that ends is reset before its next step.
  virtual void step(std::span<const Action> actions, Outcomes& outcomes) = 0;

  /// Saves or restores the episodes under way. False if the world cannot do that.
  virtual bool keep(Archive& /*archive*/) { return false; }
};

class Model;

/// A task: its description, and a way to open worlds of it.
struct WorldSpec {
  std::string name;
  Spaces spaces;
  Traits traits;
  std::function<std::unique_ptr<World>(int lanes, std::uint64_t seed)> open;

  int fixed_lanes = 0;    ///< The only count of lanes that `open` takes, or 0 for any.
  bool one_copy = false;  ///< All opened worlds are the same object, so they must take turns.
  std::shared_ptr<const Model> model;  ///< For the planner, where the probabilities are known.
};

}  // namespace qlearn
