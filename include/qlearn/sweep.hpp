#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "qlearn/results.hpp"
#include "qlearn/settings.hpp"
#include "qlearn/world.hpp"

namespace qlearn {

/// One run among many. `load` opens its folder.
struct SeedRun {
  std::int64_t seed = 0;
  std::string folder;
  std::optional<double> mean;  ///< Of its fresh episodes. Absent unless the run finished.
  std::int64_t steps = 0;
  std::vector<Warning> warnings;
  std::string json;   ///< Its result.json.
  std::string error;  ///< Why it failed, if it did.
};

/// One combination of settings, over several seeds.
struct Seeds {
  struct Varied {
    std::string name, value;
  };

  std::vector<Varied> varied;
  std::vector<SeedRun> runs;
  /// The interquartile mean of the finished runs' scores, and its 95% bootstrap interval, which is
  /// infinite for one run.
  std::optional<double> iqm;
  double low = 0, high = 0;
  double steps = 0;        ///< The interquartile mean of their lengths.
  bool is_leader = false;  ///< It is the best, or cannot be told from the best.
};

struct Sweep {
  std::string folder, world;
  std::vector<Seeds> ranking;  ///< The best first. Where nothing is varied, there is one.
  /// The best again, on seeds that had no part in choosing it.
  std::optional<Seeds> winner;
  std::vector<Warning> warnings;
  bool interrupted = false;
};

/// Called about twenty times a second. False interrupts: the runs under way save themselves.
using SweepCallback = std::function<bool(std::int64_t runs_done, std::int64_t runs)>;

/// Trains `settings.seeds` runs side by side, each into a run folder under `settings.out`. A run
/// that fails is reported, and the others go on. `world.open` is called from several threads.
Sweep train_seeds(const WorldSpec& world, const Settings& settings,
                  const SweepCallback& callback = {});
Sweep train_seeds(std::string_view world, const Settings& settings,
                  const SweepCallback& callback = {});

/// The same for every combination of `settings.vary`, as in "alpha=0.1,0.5,gamma=0.9,0.99".
Sweep sweep(const WorldSpec& world, const Settings& settings, const SweepCallback& callback = {});
Sweep sweep(std::string_view world, const Settings& settings, const SweepCallback& callback = {});

}  // namespace qlearn
