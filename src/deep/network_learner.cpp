#include "deep/network_learner.hpp"

#include <algorithm>
#include <cmath>

#include "deep/network_policy.hpp"

namespace qlearn::deep {
namespace {

constexpr std::int64_t updates_between_checks = 1024;

/// The newest network's share of the average, which spans the last twentieth of the updates or so.
float newest_share(std::int64_t updates) {
  return 1 / std::min<float>(1 + static_cast<float>(updates) / 20, 2000);
}

nn::Trainee make_trainee(const nn::Ops& ops, const Spaces& spaces, const Settings& chosen) {
  nn::Mlp start(architecture_for(spaces, chosen),
                Random(stream_seed(*chosen.seed, Stream::weights)));
  // Zero is the only start that is the same in all units of reward.
  if (*chosen.normalize) std::ranges::fill(start.head().values(), 0);
  nn::Trainee::Options options{*chosen.learning_rate, static_cast<float>(*chosen.clip_norm),
                               *chosen.dueling};
  if (*chosen.noisy) options.noise = Random(stream_seed(*chosen.seed, Stream::weights, 1));
  return {ops, std::move(start), options};
}

std::string describe(const nn::Architecture& architecture) {
  const auto hidden = std::span(architecture.widths).subspan(1, architecture.layers() - 1);
  return fmt::format("{} inputs, hidden {} and layer_norm {}", architecture.inputs(),
                     fmt::join(hidden, ","), architecture.layer_norm);
}

}  // namespace

NetworkLearner::NetworkLearner(const Spaces& spaces, const Settings& chosen)
    : settings_(chosen),
      online_(make_trainee(ops_, spaces, chosen)),
      pass_(ops_, online_.mean().architecture(), *chosen.batch_size),
      picks_(*chosen.batch_size),
      targets_(picks_.size()),
      errors_(picks_.size()),
      spaces_(spaces),
      average_{Encoder(spaces), online_.mean()},
      moments_(spaces.size),
      reward_size_(*chosen.normalize ? RewardSize() : RewardSize(1)),
      explorer_(rules::Explorer::from(chosen)),
      random_(stream(Stream::explore)),
      gradient_(online_.mean().architecture()),
      scratch_(gradient_.scratch_size()) {}

double NetworkLearner::bytes_without_transitions(const Spaces& spaces, const Settings& chosen) {
  // Online, average, target, gradient and Adam's two; then the best policy, the latest, and its
  // tensors. Noise has its spreads, their gradient and Adam's two.
  const double copies = 9 + (*chosen.noisy ? 4 : 0) + (*chosen.dueling ? 2 : 0);
  const nn::Architecture architecture = architecture_for(spaces, chosen);
  const double floats =
      copies * nn::Mlp::floats(architecture) + nn::Pass::floats(architecture, *chosen.batch_size);
  const double waiting = *chosen.envs * chosen.n_step.value_or(0);
  return floats * sizeof(float) + waiting * nn::RecordLayout(spaces).bytes;
}

void NetworkLearner::act(const Observations& observations, Lanes lanes, std::span<Action> actions) {
  const nn::Mlp& network = online_.draw(unit());
  for (int lane = lanes.begin; lane < lanes.end; ++lane) {
    average_.encoder.encode(observations[lane], scratch_.data());
    actions[lane] =
        explorer_.choose(network.evaluate(scratch_.data()), observations.mask(lane),
                         steps_ + lane - lanes.begin, rules::Draw::from(random_.bits()));
  }
}

void NetworkLearner::count(const Transitions& transitions, int lane) {
  ++steps_;
  if (!*settings_.normalize) return;
  moments_.add(transitions.from[lane].values, average_.encoder);
  reward_size_.add(transitions.outcomes.rewards[lane]);
}

void NetworkLearner::load(const nn::Sample& sample, std::size_t offset) {
  average_.encoder.encode(ops_, sample, offset, pass_.input());
}

void NetworkLearner::descend(const nn::Sample& sample) {
  const nn::Objective objective{unit(), *settings_.loss,
                                static_cast<float>(settings_.cql.value_or(0))};
  const nn::Mlp& network = online_.draw(objective.unit);
  load(sample, sample.layout.from);
  ops_.td_gradient(sample, objective, targets_.data(), errors_.data(), pass_.forward(network));
  pass_.backward(network, gradient_);
  online_.step(gradient_, objective.unit);

  ops_.move_towards(average_.mlp.values(), online_.mean().values().data(), newest_share(updates_));
  if (++updates_ % updates_between_checks == 0) check_finite();
}

void NetworkLearner::check_finite() const {
  if (average_.mlp.is_finite()) return;
  fail(
      "the network's values overflowed within {} updates. Scale down very large rewards or "
      "observations, lower learning_rate, or keep layer_norm and normalize on",
      fmt::group_digits(updates_));
}

void NetworkLearner::q_values(Observation observation, std::span<float> q) {
  std::ranges::copy(average_.q_values(observation, scratch_.data()), q.begin());
}

std::shared_ptr<const StoredPolicy> NetworkLearner::policy() const {
  check_finite();
  return make_policy(spaces_, average_);
}

void NetworkLearner::start_from(const StoredPolicy& policy) {
  if (policy.kind() != policy_kind) refuse("a network cannot start from a {}", policy.kind());
  QNetwork trained = QNetwork::from(spaces_, policy.tensors());
  if (trained.mlp.architecture() != gradient_.architecture()) {
    refuse("the network to start from has {}, but this one has {}. Give it the same settings",
           describe(trained.mlp.architecture()), describe(gradient_.architecture()));
  }
  average_ = std::move(trained);
  online_.start_from(average_.mlp);
  moments_.start_from(average_.encoder);

  // The last layer's weights grew in units of reward, and so tell roughly what those were.
  const auto [low, high] = std::ranges::minmax(average_.mlp.head().values());
  if (*settings_.normalize && low < high) reward_size_ = RewardSize(std::max(-low, high));
}

LearnerStats NetworkLearner::stats() const {
  double total = 0;
  for (const float error : errors_) total += std::abs(error);
  return {updates_, explorer_.epsilon_at(steps_), total / errors_.size()};
}

void NetworkLearner::keep(Archive& archive) {
  archive.part("online", online_);
  archive.part("average", average_.mlp);
  archive.part("encoder", average_.encoder);
  archive.part("moments", moments_);
  archive("reward_size", reward_size_);
  archive("random", random_);
  archive("steps", steps_);
  archive("updates", updates_);
  archive("errors", errors_);
}

}  // namespace qlearn::deep
