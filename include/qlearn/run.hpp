#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "qlearn/policy.hpp"
#include "qlearn/results.hpp"
#include "qlearn/settings.hpp"

namespace qlearn {

/// What a report is drawn from, as the files of a run folder hold it. Any may be empty.
struct Records {
  std::string result;   ///< result.json
  std::string metrics;  ///< metrics.csv
  std::string history;  ///< history.safetensors
};

/// A policy, and how it came about.
struct Run {
  std::string world;  ///< The name that opens the world again.
  Settings settings;  ///< With every default filled in. `out` is the run's folder, if it has one.
  std::shared_ptr<const Policy> policy;
  std::optional<Result> result;  ///< Given by `train`.
  Records records;
};

/// A run that was planned from a model, not learned.
struct Solved {
  Run run;
  double value = 0;        ///< Of the start.
  double error_bound = 0;  ///< On every state's value.
  /// In double precision, where the policy holds floats. `q` is indexed `state * actions + action`.
  std::vector<double> values, q;
};

/// A run that was learned from a log. Its `world` is the log's name.
struct Fitted {
  Run run;
  Assessment assessment;
  std::int64_t updates = 0;  ///< Of a network; those that went into assessing it are left out.
  double train_seconds = 0;  ///< Of those updates.
  bool interrupted = false;  ///< Then there is no estimate, and the policy may be null.
};

}  // namespace qlearn
