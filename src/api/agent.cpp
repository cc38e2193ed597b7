#include "qlearn/agent.hpp"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "api/checked_world.hpp"
#include "core/fail.hpp"
#include "core/fields.hpp"
#include "rules/row.hpp"
#include "run/learners.hpp"

namespace qlearn {
namespace {

constexpr std::int64_t usual_streams = 64;
constexpr Traits unknown_world{.costly = true};

bool is_same(Observation a, Observation b) {
  return a.state == b.state && std::ranges::equal(a.values, b.values) &&
         std::ranges::equal(a.pixels, b.pixels);
}

/// Refuses the settings that steer a run or shape a world, since the caller does both.
void check_is_for_learning(const Settings& settings) {
  constexpr auto kept =
      std::to_array<std::string_view>({"algo", "gamma", "seed", "envs", "threads"});
  for (const Field& field : fields()) {
    using enum Field::Group;
    const bool is_for_learning = field.group == exploring || field.group == table ||
                                 field.group == network || std::ranges::contains(kept, field.name);
    if (!is_for_learning && field.text(settings)) {
      refuse("an agent in a loop of your own does not use {}. Leave it out", field.name);
    }
  }
}

/// The settings with which a run's learning goes on, exploring as it did at the end.
Settings going_on(Settings settings, const Settings& changes) {
  settings.algo = settings.algo.value_or(Algo::q);
  settings.envs = std::max(settings.envs.value_or(0), usual_streams);
  settings.trace = std::nullopt;
  // The run may have come from another machine.
  settings.threads = std::nullopt;
  settings.precision = std::nullopt;
  settings.device = std::nullopt;
  if (settings.epsilon) settings.epsilon = settings.epsilon->to;
  if (changes.explore || changes.epsilon || changes.boltzmann_k) {
    settings.explore = std::nullopt;
    settings.epsilon = std::nullopt;
    settings.boltzmann_k = std::nullopt;
  }
  return overlay(settings, changes);
}

}  // namespace

/// A learner, with one lane for each stream.
struct Agent::Learning {
  struct Stream {
    bool has_explored = false;  ///< `from` holds where it did.
    bool is_under_way = false;  ///< `outcomes.next` holds where its episode stands.
  };

  Learning(const Spaces& masked, const Settings& chosen)
      : learner(run::make_learner(masked, unknown_world, chosen)),
        streams(*chosen.envs),
        from(masked, static_cast<int>(streams.size())),
        actions(streams.size()),
        outcomes(masked, static_cast<int>(streams.size())),
        q(masked.actions) {}

  std::unique_ptr<Learner> learner;
  std::vector<Stream> streams;
  Observations from;
  std::vector<Action> actions;
  Outcomes outcomes;
  std::vector<float> q;
};

Agent::Agent(const Spaces& spaces, const Settings& settings)
    : spaces_(spaces), learning_settings_(overlay({.envs = usual_streams}, settings)) {
  check_is_for_learning(settings);
  learning();
}

Agent::Agent(Run run, const Settings& changes)
    : run_(std::move(run)), learning_settings_(going_on(run_.settings, changes)) {
  if (!run_.policy) refuse("an agent needs a run that has a policy");
  check_is_for_learning(changes);
  check(learning_settings_);
  spaces_ = run_.policy->spaces();
}

Agent::Agent(Agent&&) noexcept = default;
Agent& Agent::operator=(Agent&&) noexcept = default;
Agent::~Agent() = default;

Agent::Learning& Agent::learning() {
  if (learning_) return *learning_;
  Spaces masked = spaces_;
  masked.masked = true;  // Any call may bring a mask.
  learning_settings_ = run::choose_settings(learning_settings_, masked, unknown_world);
  auto built = std::make_unique<Learning>(masked, learning_settings_);
  if (run_.policy) run::start_from(*built->learner, *run_.policy);
  run_.settings = learning_settings_;
  learning_ = std::move(built);
  return *learning_;
}

void Agent::check_stream(int stream) const {
  const std::int64_t streams = *learning_settings_.envs;
  if (stream < 0 || stream >= streams) {
    refuse("stream {} is not among the streams 0 to {}. Set envs for more", stream, streams - 1);
  }
}

Action Agent::act(Observation observation, Mask allowed) {
  api::check_choice(spaces_, observation, allowed);
  if (run_.policy) return run_.policy->act(observation, allowed);
  learning_->learner->q_values(observation, learning_->q);
  return rules::best_action({learning_->q}, allowed);
}

Action Agent::explore(Observation observation, Mask allowed, int stream) {
  check_stream(stream);
  api::check_choice(spaces_, observation, allowed);
  Learning& now = learning();
  now.from.set(stream, observation, allowed);
  now.streams[stream].has_explored = true;
  now.learner->act(now.from, {stream, stream + 1}, now.actions);
  return now.actions[stream];
}

std::optional<Observation> Agent::explored(int stream) const {
  check_stream(stream);
  if (!learning_ || !learning_->streams[stream].has_explored) return std::nullopt;
  return learning_->from[stream];
}

void Agent::observe(const Transition& transition, int stream) {
  const auto& [given_from, action, reward, next, terminated, truncated, next_allowed] = transition;
  const auto acted_in = explored(stream);
  const bool is_overwritten = !spaces_.has_states() &&
                              given_from.values.data() == next.values.data() &&
                              given_from.pixels.data() == next.pixels.data();
  const Observation from = is_overwritten ? acted_in.value_or(given_from) : given_from;
  const End end = end_of(terminated, truncated);
  spaces_.check(from);
  api::check_outcome(spaces_, reward, next, next_allowed, end);
  if (action < 0 || action >= spaces_.actions) {
    refuse("action {} is not among the actions 0 to {}", action, spaces_.actions - 1);
  }

  // The mask of `from` is the one that it was explored with, or else the one that it came with.
  Learning& now = learning();
  Learning::Stream& state = now.streams[stream];
  const bool goes_on = state.is_under_way && is_same(from, now.outcomes.next[stream]);
  if (!acted_in || !is_same(from, *acted_in)) {
    state.has_explored = false;
    now.from.set(stream, from, goes_on ? now.outcomes.next.mask(stream) : Mask());
  }
  if (!now.from.mask(stream).allows(action)) {
    refuse("action {} was taken where its mask did not allow it", action);
  }
  if (state.is_under_way && !goes_on) now.learner->abandon(stream);

  state = {.is_under_way = end == End::none};
  now.actions[stream] = action;
  now.outcomes.next.set(stream, next, next_allowed);
  now.outcomes.rewards[stream] = static_cast<float>(reward);
  now.outcomes.ends[stream] = end;
  run_.policy = nullptr;
  now.learner->observe({now.from, now.actions, now.outcomes}, {stream, stream + 1});
}

void Agent::learn(std::int64_t updates) {
  if (updates < 0) refuse("the count of updates cannot be {}", updates);
  learning().learner->learn(updates);
}

void Agent::q_values(Observation observation, std::span<float> q) {
  spaces_.check(observation);
  if (std::ssize(q) != spaces_.actions) {
    refuse("there is room for {} values, but there are {} actions", q.size(), spaces_.actions);
  }
  if (run_.policy) {
    run_.policy->q_values(observation, q);
  } else {
    learning_->learner->q_values(observation, q);
  }
}

std::shared_ptr<const Policy> Agent::policy() const {
  if (run_.policy) return run_.policy;
  return learning_->learner->policy();
}

Run Agent::run() const {
  return run_.policy ? run_ : Run{run_.world, run_.settings, policy()};
}

}  // namespace qlearn
