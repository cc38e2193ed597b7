#include "deep/n_step.hpp"

#include "rules/targets.hpp"

namespace qlearn::deep {

NStep::NStep(const Spaces& spaces, int lanes, int n)
    : n_(n),
      queues_(lanes),
      starts_(spaces, lanes * n),
      steps_(static_cast<std::size_t>(lanes) * n),
      latest_(spaces, lanes) {}

void NStep::add(const Transitions& transitions, int lane, rules::Return earned, Mask choices,
                Replay& replay) {
  const Outcomes& outcomes = transitions.outcomes;
  Queue& queue = queues_[lane];
  const int newest = slot(lane, queue.count++);
  starts_.set(newest, transitions.from[lane], transitions.from.mask(lane));
  steps_[newest] = {.action = transitions.actions[lane]};
  latest_.set(lane, outcomes.next[lane], choices);

  for (int i = 0; i < queue.count; ++i) {
    rules::Return& so_far = steps_[slot(lane, i)].earned;
    so_far = so_far.then(earned.reward, earned.discount);
  }

  if (outcomes.ends[lane] != End::none) {
    flush(lane, replay);
  } else if (queue.count == n_) {
    hand_over_oldest(lane, replay);
  }
}

void NStep::flush(int lane, Replay& replay) {
  while (queues_[lane].count > 0) hand_over_oldest(lane, replay);
}

void NStep::keep(Archive& archive) {
  archive("queues", queues_);
  archive.part("starts", starts_);
  archive("steps", steps_);
  archive.part("latest", latest_);
}

int NStep::slot(int lane, int i) const {
  return lane * n_ + (queues_[lane].oldest + i) % n_;
}

void NStep::hand_over_oldest(int lane, Replay& replay) {
  const int oldest = slot(lane, 0);
  replay.add(starts_[oldest], steps_[oldest], latest_[lane], latest_.mask(lane),
             starts_.mask(oldest));
  Queue& queue = queues_[lane];
  queue = {(queue.oldest + 1) % n_, queue.count - 1};
}

}  // namespace qlearn::deep
