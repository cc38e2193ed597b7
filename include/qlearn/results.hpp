#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace qlearn {

/// How a greedy policy did in fresh episodes.
struct Score {
  std::int64_t episodes = 0;
  double mean = 0;           ///< Of the undiscounted returns.
  double low = 0, high = 0;  ///< The mean's 95% interval; infinite after one episode.
  double standard_error = 0;
  double length = 0;         ///< The mean count of steps.
  double value = 0;          ///< What the policy expected at the starts: discounted, with no limit.
  std::int64_t cut = 0;      ///< Episodes that seemed endless, in a world with no time limit.
  std::int64_t guessed = 0;  ///< Episodes that met a state that the policy does not know.
};

/// A reason not to trust a result, with its evidence and a remedy.
struct Warning {
  std::string code;
  std::string message;
};

enum class Stopped : std::uint8_t {
  steps,
  episodes,
  converged,
  threshold,
  budget,
  callback,
  interrupted,
};

/// What a training run did.
struct Result {
  std::int64_t steps = 0, episodes = 0, updates = 0;
  double train_seconds = 0;  ///< Without evaluation and saving.
  Stopped stopped = Stopped::steps;
  std::optional<double> train_mean;  ///< The mean return while learning.
  std::optional<double> value;       ///< The learned value of the start.
  std::optional<Score> eval;         ///< Absent if the run was interrupted.
  /// The exact values of the best policy and of the learned one, where the model is known.
  std::optional<double> optimal_value, policy_value;
  std::vector<Warning> warnings;
};

/// What `predict` wrote.
struct Predicted {
  std::int64_t rows = 0;
  std::int64_t no_data = 0;  ///< Rows whose state a table never acted in.
};

/// Where a run stands.
struct Progress {
  std::int64_t steps = 0, episodes = 0;
  std::optional<double> share_done;  ///< Known if the run has a set length.
  double train_seconds = 0;
  double epsilon = 0;
  std::optional<double> train_mean;  ///< Over recent episodes.
  std::optional<double> eval_mean;   ///< At the latest evaluation.
};

enum class Order : std::uint8_t {
  go_on,
  stop,       ///< Finish now, with the usual final evaluation.
  interrupt,  ///< Save and return at once.
};

/// Called between chunks of steps, about twenty times a second.
using Callback = std::function<Order(const Progress&)>;

}  // namespace qlearn
