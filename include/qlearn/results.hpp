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
  std::int64_t unseen = 0;   ///< Episodes cut at a state that a fitted policy has no data on.
  /// After training: the discounted return, to set beside `value`. The policy's own value stands in
  /// for the rest of an episode that was cut. The standard error is that of the difference.
  std::optional<double> earned;
  double earned_error = 0;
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
  std::optional<double> threshold;  ///< The mean return at which the task counts as solved.
  std::vector<std::string> trace;   ///< The arithmetic of the first updates, if that was asked for.
};

/// A mean from a log, and its 95% interval. Each is absent where the data cannot support it.
struct Estimate {
  std::optional<double> mean, low, high;
};

/// What was understood of a log.
struct Reading {
  struct Role {
    std::string name;  ///< As the setting `columns` spells it: "state", "reward" and so on.
    std::vector<std::string> columns;
  };

  std::int64_t rows = 0, episodes = 0;
  std::int64_t cut = 0;  ///< Episodes that stop before their end.
  std::vector<Role> roles;
  std::vector<std::string> unused;  ///< The other columns.
  std::vector<std::string> notes;   ///< What was assumed, in sentences.
};

/// How well a log backs a policy.
struct Coverage {
  /// Of a table: the states that were acted in, and the pairs of state and action that were logged.
  std::int64_t states = 0, pairs = 0;
  /// Of a table: how many of the policy's steps in an episode rest on fewer than 5 logged ones.
  std::optional<double> thin_steps;
  /// Of a table: the share of its steps in states where two actions were logged 5 times or more.
  std::optional<double> compared;
  double agreement = 0;  ///< The share of logged steps that took the policy's action.
};

/// What a log says of a policy. Values are discounted, from where the logged episodes start.
struct Assessment {
  Reading log;
  double gamma = 0;
  Estimate estimate;  ///< By fitted Q evaluation, with no time limit.
  /// By weighted importance sampling, where the log holds the probabilities of its actions.
  std::optional<Estimate> importance;
  double effective_episodes = 0;  ///< How many episodes of equal weight `importance` is worth.
  Estimate logged;                ///< What the logged episodes earned.
  double logged_return = 0;       ///< The same without discounting.
  Coverage coverage;
  std::vector<Warning> warnings;
};

/// What `predict` wrote.
struct Predicted {
  std::int64_t rows = 0;
  std::int64_t no_data = 0;  ///< Rows with a state or category that the policy has never met.
  std::int64_t outside = 0;  ///< Rows with a number outside the range of the policy's log.
};

/// Where a run stands.
struct Progress {
  std::int64_t steps = 0, episodes = 0;
  std::optional<double> share_done;  ///< Known if the run has a set length.
  double train_seconds = 0;
  double epsilon = 0;
  std::optional<double> train_mean;  ///< Over recent episodes.
  std::optional<double> eval_mean;   ///< At the latest evaluation.
  std::string new_metrics;  ///< The header of metrics.csv, and its rows since the last call.
};

enum class Order : std::uint8_t {
  go_on,
  stop,       ///< Finish now, with the usual final evaluation.
  interrupt,  ///< Save and return at once.
};

/// Called between chunks of steps, about twenty times a second.
using Callback = std::function<Order(const Progress&)>;

}  // namespace qlearn
