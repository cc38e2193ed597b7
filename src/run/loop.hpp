#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>

#include "qlearn/results.hpp"
#include "run/diagnosis.hpp"
#include "run/folder.hpp"
#include "run/history.hpp"
#include "run/judge.hpp"
#include "run/metrics.hpp"
#include "run/training.hpp"

namespace qlearn::run {

/// Trains in chunks, and evaluates, saves and reports between them. The clock sets the size of a
/// chunk and when to save, but never what is learned: all else falls due at a count of steps.
class Loop {
 public:
  /// `folder` may be null.
  Loop(const WorldSpec& world, const Settings& chosen, std::unique_ptr<Learner> learner,
       const Folder* folder);

  /// Takes up the folder's checkpoint, if it has one.
  void resume();

  struct Outcome {
    std::shared_ptr<const StoredPolicy> policy;
    Result result;    ///< Not yet scored.
    Records records;  ///< All but the result.
    Evidence evidence;
  };
  /// Trains until there is a reason to stop. If that is an error, the best policy so far is saved.
  Outcome run(const Callback& callback, Recorder* recorder = nullptr);

 private:
  using Clock = std::chrono::steady_clock;

  Stopped train(const Callback& callback);
  std::optional<Stopped> reason_to_stop() const;
  /// The one that cleared the bar, else the best that was evaluated, else the latest.
  std::shared_ptr<const StoredPolicy> policy() const;
  void train_chunk();
  void evaluate();
  Progress progress();
  Records records() const {
    return {.metrics = metrics_.csv(), .history = history_.frames().bytes()};
  }
  void save_checkpoint();
  void save_policy(const Policy& policy) const;
  void keep(Archive& archive);

  const WorldSpec& world_;
  const Settings& settings_;
  const Folder* folder_;
  bool stops_by_itself_;
  std::int64_t last_step_;
  Training training_;
  Judge judge_;
  Metrics metrics_;
  History history_;

  std::uint64_t fingerprint_;
  double train_seconds_ = 0;
  std::int64_t chunk_steps_ = 1;
  std::size_t reported_rows_ = 0;
  bool lost_episodes_ = false;
};

}  // namespace qlearn::run
