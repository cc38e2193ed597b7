#pragma once

#include <functional>
#include <memory>
#include <string>

#include "qlearn/random.hpp"
#include "qlearn/world.hpp"

namespace qlearn {

/// What an action brought.
struct Step {
  double reward = 0;
  bool terminated = false;  ///< The task is over, and nothing more can be earned.
  bool truncated = false;   ///< The episode is cut, although the task goes on.
};

/// A world of your own, one episode at a time. Draw every chance from `random`, and the same seed
/// gives the same run.
class Environment {
 public:
  virtual ~Environment() = default;

  virtual Spaces spaces() const = 0;
  virtual Traits traits() const { return {}; }

  virtual void reset(Random& random) = 0;
  virtual Step step(Action action, Random& random) = 0;

  /// The present state, or a view of numbers or pixels that live in this object.
  virtual Observation observation() const = 0;
  /// The actions allowed at present. It needs `spaces().masked`.
  virtual Mask allowed() const { return {}; }

  /// Lists the episode's state and returns true, so that a resumed run equals an unbroken one.
  virtual bool keep(Archive& /*archive*/) { return false; }
};

/// The task whose episodes run in the environments that `make` returns, a new one each time.
/// All that they report is checked, and a fault is an InputError.
WorldSpec make_world(std::string name, std::function<std::unique_ptr<Environment>()> make);

}  // namespace qlearn
