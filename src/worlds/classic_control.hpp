#pragma once

#include <array>

#include "qlearn/settings.hpp"
#include "worlds/simulated.hpp"

namespace qlearn::worlds {

/// A pole hinged on a cart, which is pushed left (0) or right (1).
struct CartPole {
  std::array<double, 4> state;  ///< Position, velocity, angle and angular velocity.

  void reset(Random& random);
  Paid step(Action action, Random& random);
  void observe(int lane, Observations& seen) const;
};

/// A car in a valley, which drives left (0), coasts (1) or drives right (2).
struct MountainCar {
  std::array<double, 2> state;  ///< Position and velocity.

  void reset(Random& random);
  Paid step(Action action, Random& random);
  void observe(int lane, Observations& seen) const;
};

/// Two hanging links, with a torque of -1 (0), 0 (1) or 1 (2) at the joint between them.
struct Acrobot {
  std::array<double, 4> state;  ///< The two angles, then their velocities.

  void reset(Random& random);
  Paid step(Action action, Random& random);
  void observe(int lane, Observations& seen) const;
};

WorldSpec cart_pole(const Settings& settings);
WorldSpec mountain_car(const Settings& settings);
WorldSpec acrobot(const Settings& settings);

}  // namespace qlearn::worlds
