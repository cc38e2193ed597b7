#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "qlearn/results.hpp"
#include "qlearn/settings.hpp"
#include "qlearn/world.hpp"

namespace qlearn::run {

/// One run to train. All that comes of it goes into the folder `settings.out`.
struct Job {
  std::shared_ptr<const WorldSpec> world;
  Settings settings;
};

/// Trains runs side by side: in threads, in processes or on a cluster.
class Pool {
 public:
  struct Ending {
    std::size_t job;
    std::string error;  ///< Empty if the run finished or was interrupted.
    bool is_bad_input = false;
  };

  virtual ~Pool() = default;

  /// Every job will end exactly once. Those of an earlier call have all ended.
  virtual void start(std::vector<Job> jobs) = 0;
  /// Waits for a job to end, but only for a moment.
  virtual std::optional<Ending> wait() = 0;
  /// Makes every job end soon.
  virtual void interrupt() = 0;
};

using Trainer = std::function<void(const Job&, const Callback&)>;

std::unique_ptr<Pool> thread_pool(int threads, Trainer train);

/// How many runs go side by side: one for each thread, or for each set of workers.
int side_by_side(const Settings& settings);

}  // namespace qlearn::run
