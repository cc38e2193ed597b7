#include "deep/dqn.hpp"

#include <utility>

#include "core/flush_denormals.hpp"

namespace qlearn::deep {
namespace {

Spaces with_masks_if(bool needed, Spaces spaces) {
  spaces.masked |= needed;
  return spaces;
}

}  // namespace

Dqn::Dqn(const Spaces& spaces, const Settings& chosen, int lanes,
         std::shared_ptr<const Policy> evaluated)
    : NetworkLearner(spaces, chosen),
      evaluated_(std::move(evaluated)),
      target_(online_.mean()),
      n_step_(with_masks_if(evaluated_ != nullptr, spaces), lanes, *chosen.n_step, *chosen.gamma),
      replay_(with_masks_if(evaluated_ != nullptr, spaces), *chosen.buffer_size,
              stream(Stream::replay)),
      next_action_(spaces.actions),
      target_q_(spaces.actions, *chosen.batch_size),
      target_q_before_(target_q_) {
  if (*chosen.prioritized) replay_.prioritize(*chosen.batch_size);
}

void Dqn::observe(const Transitions& transitions, Lanes lanes) {
  for (int lane = lanes.begin; lane < lanes.end; ++lane) {
    count(transitions, lane);
    n_step_.add(transitions, lane, next_choices(transitions.outcomes.next, lane), replay_);
    for (; scheduled_updates_ < updates_due() && !replay_.empty(); ++scheduled_updates_) update();
  }
}

void Dqn::learn(std::int64_t updates) {
  for (std::int64_t i = 0; i < updates && !replay_.empty(); ++i) update();
}

void Dqn::update() {
  const FlushDenormals flush;
  const nn::Sample sample = replay_.sample(picks_);
  find_targets(sample);
  descend(sample);
  replay_.note_errors(sample, errors_, unit());
  if (updates_ % *settings_.target_every == 0) move_target_network();
}

void Dqn::find_targets(const nn::Sample& sample) {
  const nn::Matrix before = target_q_before_.view();
  if (*settings_.munchausen) {
    load(sample, sample.layout.from);
    pass_.forward(target_, before);
  }

  load(sample, sample.layout.next);
  const nn::Matrix valuer = target_q_.view();
  pass_.forward(target_, valuer);
  const nn::Matrix picker = *settings_.double_q ? pass_.forward(online_.mean()) : valuer;
  if (*settings_.munchausen) {
    ops_.munchausen_targets(sample, rules::Munchausen::for_rewards_of(unit()), before, picker,
                            valuer, targets_.data());
  } else {
    ops_.td_targets(sample, picker, valuer, targets_.data());
  }
}

void Dqn::move_target_network() {
  if (*settings_.tau == 1) {
    target_ = online_.mean();
  } else {
    ops_.move_towards(target_.values(), online_.mean().values().data(),
                      static_cast<float>(*settings_.tau));
  }
}

Mask Dqn::next_choices(const Observations& next, int lane) {
  if (!evaluated_) return next.mask(lane);
  next_action_.clear();
  next_action_.insert(evaluated_->act(next[lane], next.mask(lane)));
  return next_action_;
}

std::int64_t Dqn::updates_due() const {
  const std::int64_t every = *settings_.train_every;
  return every == 0 ? 0 : (steps_ - *settings_.warmup) / every;
}

void Dqn::start_from(const StoredPolicy& policy) {
  NetworkLearner::start_from(policy);
  target_ = online_.mean();
}

void Dqn::keep(Archive& archive) {
  NetworkLearner::keep(archive);
  archive.part("target", target_);
  archive.part("n_step", n_step_);
  archive.part("replay", replay_);
  archive("scheduled_updates", scheduled_updates_);
}

}  // namespace qlearn::deep
