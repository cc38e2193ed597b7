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
    : NetworkLearner(spaces, chosen, lanes),
      evaluated_(std::move(evaluated)),
      target_(online_.mean()),
      n_step_(with_masks_if(evaluated_ != nullptr, spaces), lanes, *chosen.n_step),
      replay_(with_masks_if(evaluated_ != nullptr, spaces), *chosen.buffer_size,
              stream(Stream::replay), storage(false)),
      next_action_(spaces.actions),
      target_q_(spaces.actions, *chosen.batch_size, *backend_),
      target_q_before_(target_q_) {
  if (*chosen.prioritized) replay_.prioritize(*chosen.batch_size);
}

// A GPU gets a round's updates only once it has chosen the next actions, and so learns while the
// worlds take them.
void Dqn::act(const Observations& observations, Lanes lanes, std::span<Action> actions) {
  NetworkLearner::act(observations, lanes, actions);
  make_updates_due();
}

void Dqn::observe(const Transitions& transitions, Lanes lanes) {
  make_updates_due();
  for (int lane = lanes.begin; lane < lanes.end; ++lane) {
    const rules::Return earned = count(transitions, lane);
    n_step_.add(transitions, lane, earned, next_choices(transitions.outcomes.next, lane), replay_);
    if (backend_->is_host()) make_updates_due();
  }
}

void Dqn::make_updates_due() {
  for (; is_update_due() && !replay_.empty(); ++scheduled_updates_) update();
}

void Dqn::learn(std::int64_t updates) {
  for (std::int64_t i = 0; i < updates && !replay_.empty(); ++i) update();
}

void Dqn::update() {
  const FlushDenormals flush;
  const nn::Sample sample = replay_.sample(picks_);
  descend(sample, [&] { find_targets(sample); });
  if (*settings_.prioritized) replay_.note_errors(sample, errors_.read(), unit());
  if (updates_ % *settings_.target_every == 0) move_target_network();
}

void Dqn::find_targets(const nn::Sample& sample) {
  const nn::Matrix before = target_q_before_.view();
  if (*settings_.munchausen) {
    loader_.load(sample, sample.layout.from, pass(3));
    pass(3).forward(target_, before);
  }

  const nn::Matrix valuer = target_q_.view();
  loader_.load(sample, sample.layout.next, pass(1));
  pass(1).forward(target_, valuer);
  nn::Matrix picker = valuer;
  if (*settings_.double_q) {
    if (&pass(2) != &pass(1)) loader_.load(sample, sample.layout.next, pass(2));
    picker = pass(2).forward(online_.mean());
  }
  if (*settings_.munchausen) {
    ops_.munchausen_targets(sample, rules::Munchausen::for_rewards_of(unit()), before, picker,
                            valuer, targets_.data());
  } else {
    ops_.td_targets(sample, picker, valuer, targets_.data());
  }
}

void Dqn::move_target_network() {
  if (*settings_.tau == 1) {
    target_.copy_from(online_.mean());
  } else {
    move_towards(target_, online_.mean(), static_cast<float>(*settings_.tau));
  }
}

Mask Dqn::next_choices(const Observations& next, int lane) {
  if (!evaluated_) return next.mask(lane);
  next_action_.clear();
  next_action_.insert(evaluated_->act(next[lane], next.mask(lane)));
  return next_action_;
}

bool Dqn::is_update_due() const {
  const std::int64_t every = *settings_.train_every;
  return every > 0 && steps_ - *settings_.warmup - every >= scheduled_updates_ * every;
}

void Dqn::start_from(const StoredPolicy& policy) {
  NetworkLearner::start_from(policy);
  target_.copy_from(online_.mean());
}

void Dqn::keep(Archive& archive) {
  NetworkLearner::keep(archive);
  archive.part("target", target_);
  archive.part("n_step", n_step_);
  archive.part("replay", replay_);
  archive("scheduled_updates", scheduled_updates_);
}

}  // namespace qlearn::deep
