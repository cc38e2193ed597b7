#include "run/episodes.hpp"

#include <algorithm>

#include "rules/explore.hpp"

namespace qlearn::run {

Episodes::Episodes(const WorldSpec& spec, int lanes, std::uint64_t seed, std::int64_t time_limit)
    : spec_(spec),
      time_limit_(time_limit),
      now_(spec.spaces, lanes),
      actions_(lanes),
      outcomes_(spec.spaces, lanes),
      returns_(lanes),
      began_(lanes) {
  reopen(seed);
}

void Episodes::reopen(std::uint64_t seed) {
  world_.reset();
  world_ = spec_.open(lanes(), seed);
  restarts_by_stepping_ = world_->restarts_by_stepping();
  for (int lane = 0; lane < lanes(); ++lane) world_->reset(lane, now_);
  std::ranges::fill(returns_, 0);
  std::ranges::fill(began_, clock_.round);
}

void Episodes::step() {
  world_->step(actions_, outcomes_);
  for (std::size_t lane = 0; lane < returns_.size(); ++lane)
    returns_[lane] += outcomes_.rewards[lane];
  if (++clock_.round >= clock_.first_deadline && time_limit_ > 0) apply_time_limit();
}

void Episodes::step_at_random(Random& random) {
  for (int lane = 0; lane < lanes(); ++lane) {
    actions_[lane] = rules::pick_among(
        now_.actions, rules::Draw::from(random.bits()).pick,
        [&](Action action) { return now_.mask(lane).allows(action); }, 0);
  }
  step();
}

void Episodes::apply_time_limit() {
  std::int64_t oldest = 0;
  for (int lane = 0; lane < lanes(); ++lane) {
    const bool is_due = age(lane) >= time_limit_;
    if (is_due) cut(lane);
    oldest = std::max(oldest, is_due ? 0 : age(lane));
  }
  clock_.first_deadline = clock_.round + time_limit_ - oldest;
}

bool Episodes::keep(Archive& archive) {
  if (!world_->keep(archive)) return false;
  archive.part("episodes.now", now_);
  archive("episodes.returns", returns_);
  archive("episodes.began", began_);
  archive("episodes.clock", clock_);
  return true;
}

}  // namespace qlearn::run
