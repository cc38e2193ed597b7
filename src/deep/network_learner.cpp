#include "deep/network_learner.hpp"

#include <algorithm>
#include <cmath>

#include "core/fields.hpp"
#include "deep/network_policy.hpp"
#include "nn/hardware.hpp"

namespace qlearn::deep {
namespace {

constexpr std::int64_t updates_between_checks = 1024;

/// The newest network's share of the average, which spans the last twentieth of the updates or so.
float newest_share(std::int64_t updates) {
  return 1 / std::min<float>(1 + static_cast<float>(updates) / 20, 2000);
}

/// A large network's average moves only now and then, which saves a pass over its memory.
std::int64_t updates_between_averages(const nn::Network& network) {
  return network.values().size() > 100'000 ? 16 : 1;
}

int threads_of(const Settings& chosen) {
  return static_cast<int>(chosen.threads.value_or(cores_at_hand()));
}

nn::Trainee make_trainee(const nn::Backend& backend, const nn::Architecture& architecture,
                         const Settings& chosen) {
  nn::Network start(architecture, Random(stream_seed(*chosen.seed, Stream::weights)));
  // Zero is the only start that is the same in all units of reward.
  if (*chosen.normalize) std::ranges::fill(start.head().values(), 0);
  nn::Trainee::Options options{.learning_rate = *chosen.learning_rate,
                               .clip_norm = static_cast<float>(*chosen.clip_norm),
                               .dueling = *chosen.dueling,
                               .biases_filters = !(*chosen.normalize && has_large_cnn(chosen))};
  if (*chosen.noisy) options.noise = Random(stream_seed(*chosen.seed, Stream::weights, 1));
  return {backend, start, options};
}

std::string describe(const nn::Architecture& architecture) {
  const auto hidden = std::span(architecture.widths).subspan(1, architecture.layers() - 1);
  const auto& torso = architecture.torso;
  return fmt::format("{}, hidden {} and layer_norm {}",
                     torso ? fmt::format("cnn {}", name_of(torso->kind))
                           : fmt::format("{} inputs", architecture.inputs()),
                     fmt::join(hidden, ","), architecture.layer_norm);
}

}  // namespace

NetworkLearner::NetworkLearner(const Spaces& spaces, const Settings& chosen, int lanes)
    : settings_(chosen),
      architecture_(architecture_for(spaces, chosen)),
      backend_(nn::open_backend({*chosen.device, *chosen.precision, threads_of(chosen)},
                                architecture_, *chosen.batch_size)),
      ops_(backend_->ops()),
      online_(make_trainee(*backend_, architecture_, chosen)),
      encoder_(spaces),
      loader_(*backend_, encoder_, architecture_),
      picks_(*chosen.batch_size),
      targets_(picks_.size(), *backend_),
      errors_(targets_),
      spaces_(spaces),
      average_(online_.mean()),
      moments_(spaces.size),
      backdrop_(spaces),
      reward_size_(*chosen.normalize ? RewardSize() : RewardSize(1)),
      explorer_(rules::Explorer::from(chosen)),
      random_(stream(Stream::explore)),
      gradient_(architecture_, *backend_),
      scratch_(gradient_.scratch_size()) {
  const int passes = backend_->is_host() ? 1 : 3 + (chosen.munchausen == true ? 1 : 0);
  for (int i = 0; i < passes; ++i)
    passes_.emplace_back(*backend_, architecture_, *chosen.batch_size, i == 0);
  // A CPU is quicker without a batch for a few vectors.
  const int fewest = backend_->is_host() && !spaces.image ? 8 : 1;
  if (fewest == 1) one_.emplace(*backend_, spaces, architecture_, 1);
  if (lanes > 1 && lanes >= fewest) all_.emplace(*backend_, spaces, architecture_, lanes);
}

double NetworkLearner::bytes_without_transitions(const Spaces& spaces, const Settings& chosen) {
  // Online, average, target, gradient and Adam's two; then the best policy, the latest, and its
  // tensors. Noise has its spreads, their gradient and Adam's two.
  const double copies = 9 + (*chosen.noisy ? 4 : 0) + (*chosen.dueling ? 2 : 0);
  const nn::Architecture architecture = architecture_for(spaces, chosen);
  const int passes = chosen.device == Device::cuda ? 4 : 1;
  const double floats = copies * nn::Network::floats(architecture) +
                        passes * nn::Pass::floats(architecture, *chosen.batch_size) +
                        nn::Pass::floats(architecture, *chosen.envs);
  const double waiting = *chosen.envs * chosen.n_step.value_or(0);
  const std::size_t observation =
      spaces.image ? spaces.image->bytes() : nn::RecordLayout(spaces).bytes;
  return floats * sizeof(float) + waiting * observation;
}

rules::Row NetworkLearner::values_of(const nn::Network& network, Observation observation) {
  if (!one_) {
    encoder_.encode(observation, scratch_.data());
    return network.evaluate(scratch_.data());
  }
  one_->set(0, observation);
  one_->appraise(loader_, network);
  return one_->q_values(0);
}

void NetworkLearner::act(const Observations& observations, Lanes lanes, std::span<Action> actions) {
  const nn::Network& network = online_.draw(unit());
  const bool is_batch = all_ && all_->count() == lanes.end - lanes.begin;
  if (is_batch) {
    for (int lane = 0; lane < lanes.end; ++lane) all_->set(lane, observations[lane]);
    all_->appraise(loader_, network);
  }
  for (int lane = lanes.begin; lane < lanes.end; ++lane) {
    actions[lane] = explorer_.choose(
        is_batch ? all_->q_values(lane) : values_of(network, observations[lane]),
        observations.mask(lane), steps_ + lane - lanes.begin, rules::Draw::from(random_.bits()));
  }
}

rules::Return NetworkLearner::count(const Transitions& transitions, int lane) {
  ++steps_;
  const Outcomes& outcomes = transitions.outcomes;
  const bool clips = *settings_.clip_rewards;
  const float reward = outcomes.rewards[lane];
  const rules::Return earned{
      clips && reward != 0 ? std::copysign(1.0F, reward) : reward,
      rules::discount(static_cast<float>(*settings_.gamma), outcomes.ends[lane],
                      clips && outcomes.lost_lives[lane] != 0)};
  if (!*settings_.normalize) return earned;
  moments_.add(transitions.from[lane].values, encoder_);
  if (spaces_.image && backdrop_.add(transitions.from[lane], encoder_)) loader_.refresh();
  reward_size_.add(earned.reward);
  return earned;
}

void NetworkLearner::descend(const nn::Sample& sample, const std::function<void()>& find_targets) {
  const nn::Objective objective{unit(), *settings_.loss,
                                static_cast<float>(settings_.cql.value_or(0))};
  const auto update = [&] {
    find_targets();
    const nn::Network& network = online_.draw(objective.unit);
    loader_.load(sample, sample.layout.from, pass(0));
    ops_.td_gradient(sample, objective, targets_.data(), errors_.data(), pass(0).forward(network));
    pass(0).backward(network, gradient_);
    online_.step(gradient_, objective.unit);
  };
  backend_->repeat({this, nullptr}, std::cref(update));

  if (const std::int64_t every = updates_between_averages(average_); updates_ % every == 0) {
    move_towards(average_, online_.mean(), std::min(newest_share(updates_) * every, 1.0F));
  }
  if (++updates_ % updates_between_checks == 0) check_finite();
}

void NetworkLearner::move_towards(nn::Network& network, const nn::Network& goal,
                                  float share) const {
  const std::span<float> values = network.values();
  const auto part = [&](std::size_t begin, std::size_t end) {
    ops_.move_towards(values.subspan(begin, end - begin), &goal.values()[begin], share);
  };
  backend_->share_out(values.size(), std::cref(part));
}

void NetworkLearner::check_finite() const {
  if (average_.is_finite()) return;
  fail(
      "the network's values overflowed within {} updates. Scale down very large rewards or "
      "observations, lower learning_rate, or keep layer_norm and normalize on",
      fmt::group_digits(updates_));
}

void NetworkLearner::q_values(Observation observation, std::span<float> q) {
  values_of(average_, observation).copy_to(q);
}

std::shared_ptr<const StoredPolicy> NetworkLearner::policy() const {
  check_finite();
  return make_policy(spaces_, {encoder_, nn::Network(average_, nn::host_memory())},
                     threads_of(settings_));
}

void NetworkLearner::start_from(const StoredPolicy& policy) {
  if (policy.kind() != policy_kind) refuse("a network cannot start from a {}", policy.kind());
  QNetwork trained = QNetwork::from(spaces_, policy.tensors());
  if (trained.layers.architecture() != architecture_) {
    refuse("the network to start from has {}, but this one has {}. Give it the same settings",
           describe(trained.layers.architecture()), describe(architecture_));
  }
  encoder_ = trained.encoder;
  loader_.refresh();
  moments_.start_from(encoder_);
  backdrop_.settle();
  average_.copy_from(trained.layers);
  online_.start_from(average_);

  // The last layer's weights grew in units of reward, and so tell roughly what those were.
  const auto [low, high] = std::ranges::minmax(trained.layers.head().values());
  if (*settings_.normalize && low < high) reward_size_ = RewardSize(std::max(-low, high));
}

LearnerStats NetworkLearner::stats() const {
  double total = 0;
  for (const float error : errors_.read()) total += std::abs(error);
  return {updates_, explorer_.epsilon_at(steps_), total / errors_.size()};
}

void NetworkLearner::keep(Archive& archive) {
  archive.part("online", online_);
  archive.part("average", average_);
  archive.part("encoder", encoder_);
  if (archive.restoring()) loader_.refresh();
  archive.part("backdrop", backdrop_);
  archive.part("moments", moments_);
  archive("reward_size", reward_size_);
  archive("random", random_);
  archive("steps", steps_);
  archive("updates", updates_);
  errors_.keep(archive, "errors");
}

}  // namespace qlearn::deep
