#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "core/learner.hpp"
#include "qlearn/settings.hpp"
#include "qlearn/world.hpp"

namespace qlearn::run {

/// The scheduled evaluations: keeps the best policy, and tells when one clears the bar.
class Judge {
 public:
  Judge(const WorldSpec& world, const Settings& settings, std::optional<double> bar);

  std::int64_t next_due() const {
    return every_ == 0 ? INT64_MAX : (state_.judged_at / every_ + 1) * every_;
  }
  bool has_judged(std::int64_t steps) const { return state_.judged_at == steps; }
  bool has_passed(std::int64_t steps) const { return bar_ && state_.passed_at == steps; }

  /// Plays the policy that stands after `steps`, and returns its mean.
  double judge(std::shared_ptr<const StoredPolicy> policy, std::int64_t steps);
  /// Null before the first evaluation.
  const std::shared_ptr<const StoredPolicy>& best() const { return best_; }

  void keep(Archive& archive);

 private:
  const WorldSpec& world_;
  std::int64_t seed_, every_;
  std::optional<double> bar_;
  bool is_brief_;
  struct {
    std::int64_t judged_at = 0, passed_at = -1;
    double best_mean = 0;
  } state_;
  std::shared_ptr<const StoredPolicy> best_;
  std::vector<std::byte> best_as_saved_;
};

}  // namespace qlearn::run
