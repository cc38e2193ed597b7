#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace qlearn {

enum class Algo : std::uint8_t {
  q,
  double_q,
  sarsa,
  expected_sarsa,
  q_lambda,
  dyna_q,
  prioritized_sweeping,
  dqn,
  pqn,
};

enum class Explore : std::uint8_t { automatic, epsilon, boltzmann, random, greedy, ucb };

enum class Loss : std::uint8_t { squared, huber };

enum class Cnn : std::uint8_t { nature, small, padded };

enum class Precision : std::uint8_t { f32, bf16 };

enum class Device : std::uint8_t { cpu, cuda };

/// A value that moves in a straight line from `from` to `to` over `steps`, and then stays.
struct Schedule {
  constexpr Schedule(double constant = 0) : from(constant), to(constant) {}
  constexpr Schedule(double first, double last, std::int64_t length)
      : from(first), to(last), steps(length) {}

  constexpr double at(std::int64_t step) const {
    if (step >= steps) return to;
    return from + (to - from) * static_cast<double>(step) / static_cast<double>(steps);
  }
  bool operator==(const Schedule&) const = default;

  double from, to;
  std::int64_t steps = 0;
};

/// A table's step size.
struct Alpha {
  enum class Kind : std::uint8_t { automatic, constant, visits };

  constexpr Alpha() = default;
  constexpr Alpha(double constant) : kind(Kind::constant), value(constant) {}
  /// n^-power on an action's n-th visit.
  static constexpr Alpha visits(double power) {
    Alpha alpha(power);
    alpha.kind = Kind::visits;
    return alpha;
  }
  bool operator==(const Alpha&) const = default;

  Kind kind = Kind::automatic;
  double value = 0;
};

/// Everything that can be set. What is left empty is chosen to suit the world.
/// `qlearn train --help` gives each one's meaning, range and default.
struct Settings {
  // The run
  std::optional<Algo> algo;
  std::optional<std::int64_t> steps, episodes;
  std::optional<double> gamma;
  std::optional<std::int64_t> seed, envs, threads, max_episode_steps, eval_every, eval_episodes;
  std::optional<double> stop_at, checkpoint_every;
  std::optional<std::string> out;
  std::optional<bool> resume;
  std::optional<std::string> init_from, record;
  std::optional<std::int64_t> trace;

  // Many runs, and many processes
  std::optional<std::int64_t> seeds, workers;
  std::optional<std::string> vary, ray;

  // Exploring
  std::optional<Explore> explore;
  std::optional<Schedule> epsilon;
  std::optional<double> boltzmann_k;

  // Tables
  std::optional<Alpha> alpha;
  std::optional<double> initial_q;
  std::optional<std::vector<int>> bins;
  std::optional<double> trace_decay;
  std::optional<std::int64_t> planning_steps;

  // Networks
  std::optional<std::vector<int>> hidden;
  std::optional<Cnn> cnn;
  std::optional<std::int64_t> batch_size;
  std::optional<double> learning_rate;
  std::optional<std::int64_t> train_every, target_every, buffer_size, warmup, n_step;
  std::optional<double> tau;
  std::optional<Loss> loss;
  std::optional<double> clip_norm;
  std::optional<bool> double_q, layer_norm, normalize, dueling, prioritized, noisy, munchausen;
  std::optional<bool> clip_rewards;
  std::optional<Precision> precision;
  std::optional<Device> device;

  // The world
  std::optional<std::string> start, goal, legend;
  std::optional<double> goal_reward, step_reward, slip;
  std::optional<bool> pixels;
  std::optional<std::string> world_arg;

  // A log
  std::optional<std::string> columns, categorical;
  std::optional<std::int64_t> min_count;
  std::optional<double> pessimism, cql;

  /// Sets one by its name and text, as the command line does: `set("hidden", "256,256")`.
  void set(std::string_view name, std::string_view text);

  bool operator==(const Settings&) const = default;
};

}  // namespace qlearn
