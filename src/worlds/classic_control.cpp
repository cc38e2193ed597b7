#include "worlds/classic_control.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "worlds/world_settings.hpp"

namespace qlearn::worlds {
namespace {

using std::numbers::pi;
constexpr double gravity = 9.8;
constexpr double unbounded = std::numeric_limits<double>::infinity();

constexpr double track_end = 2.4;
constexpr double fallen_angle = 12 * pi / 180;

constexpr double valley_left = -1.2;
constexpr double valley_right = 0.6;
constexpr double top_speed = 0.07;

constexpr double top_spin1 = 4 * pi;
constexpr double top_spin2 = 9 * pi;

using Links = decltype(Acrobot::state);

/// The acrobot's equations of motion. Each link has mass, length and inertia 1, and its centre of
/// mass half way along.
Links rates(const Links& links, double torque) {
  const auto [angle1, angle2, spin1, spin2] = links;
  const double bend_cos = std::cos(angle2);
  const double bend_sin = std::sin(angle2);
  const double inertia1 = 3.5 + bend_cos;
  const double inertia2 = 1.25;
  const double coupling = inertia2 + bend_cos / 2;
  const double weight2 = gravity / 2 * std::sin(angle1 + angle2);
  const double load1 =
      1.5 * gravity * std::sin(angle1) + weight2 - spin2 * (spin2 / 2 + spin1) * bend_sin;
  const double load2 = weight2 + spin1 * spin1 * bend_sin / 2;
  const double push2 =
      (torque + coupling / inertia1 * load1 - load2) / (inertia2 - coupling * coupling / inertia1);
  return {spin1, spin2, -(coupling * push2 + load1) / inertia1, push2};
}

Links moved(Links links, const Links& rate, double seconds) {
  for (std::size_t i = 0; i < links.size(); ++i) links[i] += seconds * rate[i];
  return links;
}

struct Reading {
  const char* label;
  double low, high;
};

template <Dynamics Episode>
WorldSpec control_task(const char* name, std::initializer_list<Reading> readings, int actions,
                       Traits traits, const Settings& settings) {
  accept_only({}, name, settings);
  Spaces spaces = Spaces::vector(static_cast<int>(readings.size()), actions);
  for (const Reading& reading : readings) {
    spaces.value_labels.emplace_back(reading.label);
    spaces.low.push_back(static_cast<float>(reading.low));
    spaces.high.push_back(static_cast<float>(reading.high));
  }
  traits.deterministic = true;
  return simulate<Episode>(name, std::move(spaces), traits);
}

}  // namespace

void CartPole::reset(Random& random) {
  for (double& value : state) value = random.uniform(-0.05, 0.05);
}

Paid CartPole::step(Action action, Random& /*random*/) {
  constexpr double pole_mass = 0.1;
  constexpr double mass = 1 + pole_mass;
  constexpr double half_pole = 0.5;
  constexpr double seconds = 0.02;
  auto& [position, velocity, angle, spin] = state;
  const double cos = std::cos(angle);
  const double sin = std::sin(angle);
  const double force = action == 1 ? 10 : -10;
  const double drive = (force + pole_mass * half_pole * spin * spin * sin) / mass;
  const double turn =
      (gravity * sin - cos * drive) / (half_pole * (4.0 / 3 - pole_mass * cos * cos / mass));
  position += seconds * velocity;
  velocity += seconds * (drive - pole_mass * half_pole * turn * cos / mass);
  angle += seconds * spin;
  spin += seconds * turn;
  return {1, std::abs(position) > track_end || std::abs(angle) > fallen_angle};
}

void CartPole::observe(int lane, Observations& seen) const {
  std::ranges::copy(state, seen.values_of(lane).begin());
}

void MountainCar::reset(Random& random) {
  state = {random.uniform(-0.6, -0.4), 0};
}

Paid MountainCar::step(Action action, Random& /*random*/) {
  auto& [position, velocity] = state;
  const double push = (action - 1) * 0.001 - 0.0025 * std::cos(3 * position);
  velocity = std::clamp(velocity + push, -top_speed, top_speed);
  position = std::clamp(position + velocity, valley_left, valley_right);
  if (position == valley_left) velocity = std::max(velocity, 0.0);
  return {-1, position >= 0.5 && velocity >= 0};
}

void MountainCar::observe(int lane, Observations& seen) const {
  std::ranges::copy(state, seen.values_of(lane).begin());
}

void Acrobot::reset(Random& random) {
  for (double& value : state) value = random.uniform(-0.1, 0.1);
}

Paid Acrobot::step(Action action, Random& /*random*/) {
  // One step of the classic Runge-Kutta method.
  constexpr double seconds = 0.2;
  const double torque = action - 1;
  const Links k1 = rates(state, torque);
  const Links k2 = rates(moved(state, k1, seconds / 2), torque);
  const Links k3 = rates(moved(state, k2, seconds / 2), torque);
  const Links k4 = rates(moved(state, k3, seconds), torque);
  for (std::size_t i = 0; i < state.size(); ++i) {
    state[i] += seconds / 6 * (k1[i] + 2 * k2[i] + 2 * k3[i] + k4[i]);
  }

  auto& [angle1, angle2, spin1, spin2] = state;
  angle1 = std::remainder(angle1, 2 * pi);
  angle2 = std::remainder(angle2, 2 * pi);
  spin1 = std::clamp(spin1, -top_spin1, top_spin1);
  spin2 = std::clamp(spin2, -top_spin2, top_spin2);
  const bool raised = -std::cos(angle1) - std::cos(angle1 + angle2) > 1;
  return {raised ? 0.0 : -1.0, raised};
}

void Acrobot::observe(int lane, Observations& seen) const {
  const auto [angle1, angle2, spin1, spin2] = state;
  const std::array values{
      std::cos(angle1), std::sin(angle1), std::cos(angle2), std::sin(angle2), spin1, spin2};
  std::ranges::copy(values, seen.values_of(lane).begin());
}

WorldSpec cart_pole(const Settings& settings) {
  return control_task<CartPole>(
      "CartPole-v1",
      {{"position", -2 * track_end, 2 * track_end},
       {"velocity", -unbounded, unbounded},
       {"angle", -2 * fallen_angle, 2 * fallen_angle},
       {"angular_velocity", -unbounded, unbounded}},
      2, {.time_limit = 500, .reward_threshold = 475, .best_reward = {{1, 1}}}, settings);
}

WorldSpec mountain_car(const Settings& settings) {
  return control_task<MountainCar>(
      "MountainCar-v0",
      {{"position", valley_left, valley_right}, {"velocity", -top_speed, top_speed}}, 3,
      {.time_limit = 200, .reward_threshold = -110, .best_reward = {{-1, -1}}}, settings);
}

WorldSpec acrobot(const Settings& settings) {
  return control_task<Acrobot>(
      "Acrobot-v1",
      {{"cos1", -1, 1},
       {"sin1", -1, 1},
       {"cos2", -1, 1},
       {"sin2", -1, 1},
       {"angular_velocity1", -top_spin1, top_spin1},
       {"angular_velocity2", -top_spin2, top_spin2}},
      3, {.time_limit = 500, .reward_threshold = -100, .best_reward = {{-1, 0}}}, settings);
}

}  // namespace qlearn::worlds
