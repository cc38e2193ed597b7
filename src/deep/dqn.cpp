#include "deep/dqn.hpp"

#include <algorithm>
#include <cmath>

#include "core/flush_denormals.hpp"
#include "core/streams.hpp"
#include "deep/network_policy.hpp"

namespace qlearn::deep {
namespace {

constexpr std::int64_t updates_between_checks = 1024;

Random stream(const Settings& settings, Stream use) {
  return Random(stream_seed(*settings.seed, use));
}

std::string describe(const nn::Architecture& architecture) {
  const auto hidden = std::span(architecture.widths).subspan(1, architecture.layers() - 1);
  return fmt::format("{} inputs, hidden {} and layer_norm {}", architecture.inputs(),
                     fmt::join(hidden, ","), architecture.layer_norm);
}

Spaces with_masks_if(bool needed, Spaces spaces) {
  spaces.masked |= needed;
  return spaces;
}

}  // namespace

Dqn::Dqn(const Spaces& spaces, const Settings& chosen, int lanes,
         std::shared_ptr<const Policy> evaluated)
    : spaces_(spaces),
      settings_(chosen),
      evaluated_(std::move(evaluated)),
      online_{Encoder(spaces),
              nn::Mlp(architecture_for(spaces, chosen), stream(chosen, Stream::weights))},
      target_(online_.mlp),
      gradient_(target_.architecture()),
      adam_(ops_, gradient_.values().size(), *chosen.learning_rate),
      moments_(spaces.size),
      n_step_(with_masks_if(evaluated_ != nullptr, spaces), lanes, *chosen.n_step, *chosen.gamma),
      replay_(with_masks_if(evaluated_ != nullptr, spaces), *chosen.buffer_size,
              stream(chosen, Stream::replay)),
      explorer_(rules::Explorer::from(chosen)),
      random_(stream(chosen, Stream::explore)),
      next_action_(spaces.actions),
      pass_(ops_, target_.architecture(), *chosen.batch_size),
      target_q_(spaces.actions, *chosen.batch_size),
      picks_(*chosen.batch_size),
      targets_(picks_.size()),
      errors_(picks_.size()),
      scratch_(target_.scratch_size()) {
  // Zero is the only start that is the same in all units of reward.
  if (*chosen.normalize) std::ranges::fill(online_.mlp.head(), 0);
  target_ = online_.mlp;
}

double Dqn::bytes_without_replay(const Spaces& spaces, const Settings& chosen) {
  // Online, target, gradient and Adam's two; then the best policy, the latest, and its tensors.
  constexpr double copies = 8;
  const nn::Architecture architecture = architecture_for(spaces, chosen);
  const double floats =
      copies * nn::Mlp::floats(architecture) + nn::Pass::floats(architecture, *chosen.batch_size);
  const double waiting = *chosen.envs * *chosen.n_step;
  return floats * sizeof(float) + waiting * nn::RecordLayout(spaces).bytes;
}

void Dqn::act(const Observations& observations, Lanes lanes, std::span<Action> actions) {
  for (int lane = lanes.begin; lane < lanes.end; ++lane) {
    const auto q = online_.q_values(observations[lane], scratch_.data());
    actions[lane] = explorer_.choose(q, observations.mask(lane), steps_ + lane - lanes.begin,
                                     rules::Draw::from(random_.bits()));
  }
}

void Dqn::observe(const Transitions& transitions, Lanes lanes) {
  for (int lane = lanes.begin; lane < lanes.end; ++lane) {
    if (*settings_.normalize) {
      moments_.add(transitions.from[lane].values, online_.encoder);
      reward_size_.add(transitions.outcomes.rewards[lane]);
    }
    n_step_.add(transitions, lane, next_choices(transitions.outcomes.next, lane), replay_);
    ++steps_;
    for (; scheduled_updates_ < updates_due() && !replay_.empty(); ++scheduled_updates_) update();
  }
}

Mask Dqn::next_choices(const Observations& next, int lane) {
  if (!evaluated_) return next.mask(lane);
  next_action_.clear();
  next_action_.insert(evaluated_->act(next[lane], next.mask(lane)));
  return next_action_;
}

void Dqn::learn(std::int64_t updates) {
  for (std::int64_t i = 0; i < updates && !replay_.empty(); ++i) update();
}

void Dqn::update() {
  const FlushDenormals flush;
  const nn::Sample sample = replay_.sample(picks_);

  online_.encoder.encode(ops_, sample, sample.layout.next, pass_.input());
  const nn::Matrix valuer = target_q_.view();
  pass_.forward(target_, valuer);
  const nn::Matrix picker = *settings_.double_q ? pass_.forward(online_.mlp) : valuer;
  ops_.td_targets(sample, picker, valuer, targets_.data());

  online_.encoder.encode(ops_, sample, sample.layout.from, pass_.input());
  const nn::Objective objective{reward_size_.value(),
                                static_cast<float>(settings_.cql.value_or(0))};
  ops_.td_gradient(sample, objective, targets_.data(), errors_.data(), pass_.forward(online_.mlp));
  pass_.backward(online_.mlp, gradient_);
  adam_.step(online_.mlp.values(), gradient_.values(), gradient_.head().size(), objective.unit);

  ++updates_;
  if (updates_ % *settings_.target_every == 0) target_ = online_.mlp;
  if (updates_ % updates_between_checks == 0) check_finite();
}

std::int64_t Dqn::updates_due() const {
  const std::int64_t every = *settings_.train_every;
  return every == 0 ? 0 : (steps_ - *settings_.warmup) / every;
}

void Dqn::check_finite() const {
  if (online_.mlp.is_finite()) return;
  fail(
      "the network's values overflowed within {} updates. Scale down very large rewards or "
      "observations, lower learning_rate, or keep layer_norm and normalize on",
      fmt::group_digits(updates_));
}

void Dqn::q_values(Observation observation, std::span<float> q) {
  std::ranges::copy(online_.q_values(observation, scratch_.data()), q.begin());
}

std::shared_ptr<const StoredPolicy> Dqn::policy() const {
  check_finite();
  return make_policy(spaces_, online_);
}

void Dqn::start_from(const StoredPolicy& policy) {
  if (policy.kind() != policy_kind) refuse("a network cannot start from a {}", policy.kind());
  QNetwork trained = QNetwork::from(spaces_, policy.tensors());
  if (trained.mlp.architecture() != target_.architecture()) {
    refuse("the network to start from has {}, but this one has {}. Give it the same settings",
           describe(trained.mlp.architecture()), describe(target_.architecture()));
  }
  online_ = std::move(trained);
  target_ = online_.mlp;
  moments_.start_from(online_.encoder);
}

LearnerStats Dqn::stats() const {
  double total = 0;
  for (const float error : errors_) total += std::abs(error);
  return {updates_, explorer_.epsilon_at(steps_), total / errors_.size()};
}

void Dqn::keep(Archive& archive) {
  archive.bytes("online", std::as_writable_bytes(online_.mlp.values()));
  archive.bytes("target", std::as_writable_bytes(target_.values()));
  archive.part("encoder", online_.encoder);
  archive.part("adam", adam_);
  archive.part("moments", moments_);
  archive.part("n_step", n_step_);
  archive.part("replay", replay_);
  archive("reward_size", reward_size_);
  archive("random", random_);
  archive("steps", steps_);
  archive("updates", updates_);
  archive("scheduled_updates", scheduled_updates_);
  archive("errors", errors_);
}

}  // namespace qlearn::deep
