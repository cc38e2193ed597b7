#include "deep/pqn.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/flush_denormals.hpp"
#include "rules/targets.hpp"

namespace qlearn::deep {

Pqn::Pqn(const Spaces& spaces, const Settings& chosen, int lanes)
    : NetworkLearner(spaces, chosen, lanes),
      rollout_(spaces, *chosen.buffer_size, Random(), storage(true)),
      sequels_(*chosen.buffer_size),
      latest_(lanes, none),
      shuffler_(stream(Stream::replay)),
      returns_(sequels_.size()),
      batch_returns_(picks_.size()),
      order_(sequels_.size()) {}

void Pqn::observe(const Transitions& transitions, Lanes lanes) {
  const std::int64_t every = *settings_.train_every;
  for (int lane = lanes.begin; lane < lanes.end; ++lane) {
    remember(transitions, lane, count(transitions, lane));
    if (is_full()) learn(steps_ / every - (steps_ - *settings_.buffer_size) / every);
  }
}

void Pqn::remember(const Transitions& transitions, int lane, rules::Return earned) {
  if (is_full()) {
    rollout_.clear();
    std::ranges::fill(latest_, none);
  }
  const auto& [from, actions, outcomes] = transitions;
  const auto slot = static_cast<std::uint32_t>(rollout_.size());
  const End end = outcomes.ends[lane];
  rollout_.add(from[lane], {actions[lane], earned}, outcomes.next[lane], outcomes.next.mask(lane),
               from.mask(lane));
  sequels_[slot] = none;
  if (latest_[lane] != none) sequels_[latest_[lane]] = slot;
  latest_[lane] = end == End::none ? slot : none;
}

void Pqn::learn(std::int64_t updates) {
  if (rollout_.empty()) return;
  const FlushDenormals flush;
  find_returns();

  // Batches come from one shuffle of the rollout after another.
  const std::size_t size = rollout_.size();
  std::iota(order_.begin(), order_.end(), 0);
  std::size_t dealt = 0;
  for (std::int64_t update = 0; update < updates; ++update) {
    for (std::size_t i = 0; i < picks_.size(); ++i, dealt = (dealt + 1) % size) {
      std::swap(order_[dealt], order_[dealt + shuffler_.below(size - dealt)]);
      picks_[i] = order_[dealt];
      batch_returns_[i] = returns_[picks_[i]];
    }
    targets_.write(batch_returns_);
    descend(rollout_.at(picks_), [] {});
  }
}

void Pqn::find_returns() {
  const auto lambda = static_cast<float>(*settings_.trace_decay);
  const nn::Sample sample = rollout_.at(picks_);
  // From the last transition back, a batch at a time, so that each sequel's return is known.
  for (std::size_t left = rollout_.size(); left > 0;) {
    for (std::size_t i = 0; i < picks_.size(); ++i) picks_[i] = left - std::min(i + 1, left);
    loader_.load(sample, sample.layout.next, pass(0));
    const nn::Matrix q = pass(0).forward(online_.mean());
    ops_.td_targets(sample, q, q, targets_.data());
    const std::span<const float> targets = targets_.read();

    for (int i = 0; i < sample.size() && left > 0; ++i) {
      const std::uint32_t sequel = sequels_[--left];
      const auto [reward, discount] = rollout_.step_at(left).earned;
      returns_[left] = sequel == none ? targets[i]
                                      : rules::lambda_return(targets[i], reward, discount,
                                                             returns_[sequel], lambda);
    }
  }
}

void Pqn::keep(Archive& archive) {
  NetworkLearner::keep(archive);
  archive.part("rollout", rollout_);
  archive("sequels", sequels_);
  archive("latest", latest_);
  archive("shuffler", shuffler_);
}

}  // namespace qlearn::deep
