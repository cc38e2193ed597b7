#include "run/learners.hpp"

#include <algorithm>

#include "core/fields.hpp"
#include "deep/deep.hpp"
#include "tabular/tabular.hpp"

namespace qlearn::run {
namespace {

Algo choose_algo(const Settings& given, const Spaces& spaces, const Traits& traits) {
  if (spaces.image) return Algo::dqn;
  if (spaces.kind == Spaces::Kind::vector) return given.bins ? Algo::q : Algo::dqn;
  // A network can share what it learns between states only if they are made of parts.
  const State coverable = traits.costly ? 100'000 : 10'000'000;
  return spaces.factors.size() > 1 && spaces.states > coverable ? Algo::dqn : Algo::q;
}

}  // namespace

Settings choose_settings(Settings given, const Spaces& spaces, const Traits& traits) {
  spaces.check();
  if (!given.algo) given.algo = choose_algo(given, spaces, traits);
  if (!given.gamma) given.gamma = traits.gamma;
  if (!given.explore && given.epsilon) given.explore = Explore::epsilon;
  if (!given.explore && given.boltzmann_k) given.explore = Explore::boltzmann;
  check(given);
  if (is_table(*given.algo) && spaces.image) {
    refuse("algo {} learns a table, which cannot hold images. Use algo dqn", name_of(*given.algo));
  }
  if (is_table(*given.algo) && given.stop_at && !given.eval_every) given.eval_every = 10'000;
  return is_table(*given.algo) ? tabular::choose_settings(std::move(given), spaces, traits)
                               : deep::choose_settings(std::move(given), spaces, traits);
}

std::unique_ptr<Learner> make_learner(const Spaces& spaces, const Traits& traits,
                                      const Settings& chosen) {
  const auto lanes = static_cast<int>(*chosen.envs);
  return is_table(*chosen.algo) ? tabular::make_learner(spaces, traits, chosen, lanes)
                                : deep::make_learner(spaces, chosen, lanes);
}

void start_from(Learner& learner, const Policy& policy) {
  const auto blank = learner.policy();
  const auto& stored = dynamic_cast<const StoredPolicy&>(policy);
  if (!policy.spaces().same_shape(blank->spaces())) {
    refuse("the saved policy is for {}, but this world has {}", policy.spaces().describe(),
           blank->spaces().describe());
  }
  if (stored.kind() != blank->kind()) {
    refuse("the saved policy is a {}, but this algo learns a {}", stored.kind(), blank->kind());
  }
  learner.start_from(stored);
}

std::int64_t step_budget(const Spaces& spaces, const Traits& traits, const Settings& chosen) {
  if (!is_table(*chosen.algo))
    return traits.reward_threshold || chosen.stop_at || spaces.kind == Spaces::Kind::image
               ? 1'000'000
               : 200'000;
  if (chosen.bins || traits.costly) return 10'000'000;
  // Along a corridor, optimism wears off one step a visit, so visits grow with the count of states.
  const auto states = static_cast<double>(spaces.states);
  const double visits = tabular::stays_optimistic(chosen, traits) ? std::max(states, 1e4) : 1e4;
  return static_cast<std::int64_t>(std::clamp(visits * states * spaces.actions, 2e8, 1e12));
}

}  // namespace qlearn::run
