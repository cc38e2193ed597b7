#include "run/judge.hpp"

#include "core/fields.hpp"
#include "core/streams.hpp"
#include "run/evaluation.hpp"
#include "run/policy_file.hpp"

namespace qlearn::run {
namespace {

// A policy gets many tries at the bar, and must then pass afresh, so a lucky mean is not enough.
constexpr double margin_in_standard_errors = 4;

}  // namespace

Judge::Judge(const WorldSpec& world, const Settings& settings, std::optional<double> bar)
    : world_(world),
      seed_(*settings.seed),
      every_(*settings.eval_every),
      bar_(bar),
      is_brief_(has_large_cnn(settings)) {}

double Judge::judge(std::shared_ptr<const StoredPolicy> policy, std::int64_t steps) {
  // A game on a large screen lasts thousands of steps.
  const std::int64_t first_look = is_brief_ ? 10 : 20, second_look = is_brief_ ? 20 : 100;
  // Every policy gets the same starts and chances, so that luck does less to choose between them.
  const auto look = [&](std::int64_t episodes, int nth) {
    return play(*policy, world_, episodes, stream_seed(seed_, Stream::scheduled_evaluation, nth));
  };
  const Score first = look(first_look, 0);
  double mean = first.mean;
  const bool may_pass = bar_ && mean >= *bar_;
  const bool may_be_best = best_ && mean + first.standard_error >= state_.best_mean;
  if (may_pass || (may_be_best && !world_.traits.costly)) {
    const Score closer = look(second_look, 1);
    if (may_pass && closer.mean - margin_in_standard_errors * closer.standard_error >= *bar_)
      state_.passed_at = steps;
    mean = (first_look * mean + second_look * closer.mean) / (first_look + second_look);
  }
  state_.judged_at = steps;
  if (!best_ || mean >= state_.best_mean) {
    state_.best_mean = mean;
    best_ = std::move(policy);
  }
  return mean;
}

void Judge::keep(Archive& archive) {
  archive("state", state_);
  if (!archive.restoring() && best_) best_as_saved_ = policy_bytes(*best_);
  archive.resizable("best", best_as_saved_);
  if (archive.restoring() && !best_as_saved_.empty())
    best_ = parse_policy(best_as_saved_, "the best policy");
}

}  // namespace qlearn::run
