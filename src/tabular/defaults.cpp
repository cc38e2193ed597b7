#include <algorithm>

#include "core/fail.hpp"
#include "core/fields.hpp"
#include "tabular/tabular.hpp"

namespace qlearn::tabular {
namespace {

constexpr Algos greedy_backups = only(Algo::q, Algo::dyna_q, Algo::prioritized_sweeping);
constexpr Algos many_updates_a_step =
    only(Algo::q_lambda, Algo::dyna_q, Algo::prioritized_sweeping);
constexpr Algos on_policy = only(Algo::sarsa, Algo::expected_sarsa);

bool is_among(const Settings& settings, Algos algos) {
  return (only(*settings.algo) & algos) != 0;
}

void choose_bins(Settings& settings, const Spaces& spaces) {
  if (spaces.kind != Spaces::Kind::vector) {
    if (settings.bins)
      refuse("bins cuts up vectors of numbers, but this world has {}", spaces.describe());
  } else if (!settings.bins) {
    refuse(
        "algo {} needs finite states, but this world has {}. Set bins, as in --bins 20, or use "
        "algo dqn",
        name_of(*settings.algo), spaces.describe());
  } else if (settings.bins->size() == 1) {
    settings.bins->resize(spaces.size, settings.bins->front());
  }
}

}  // namespace

std::optional<double> value_ceiling(const Traits& traits, double gamma) {
  if (!traits.best_reward) return std::nullopt;
  const auto [going_on, last] = *traits.best_reward;
  // Undiscounted, a loop that costs nothing would keep its false hope for ever.
  if (gamma == 1 && going_on >= 0) return std::nullopt;
  return std::max({going_on > 0 ? going_on / (1 - gamma) : 0.0, last, 0.0});
}

bool stays_optimistic(const Settings& chosen, const Traits& traits) {
  const auto ceiling = value_ceiling(traits, *chosen.gamma);
  return traits.deterministic && !chosen.bins && !chosen.init_from &&
         is_among(chosen, greedy_backups) && ceiling && *chosen.initial_q >= *ceiling;
}

Settings choose_settings(Settings given, const Spaces& spaces, const Traits& traits) {
  Settings chosen = std::move(given);
  choose_bins(chosen, spaces);
  const bool deterministic = traits.deterministic && !chosen.bins;
  const bool explores_freely = chosen.explore.value_or(Explore::automatic) == Explore::automatic;
  // A textbook world starts from zeros, as it does in the book, and random play covers it at once.
  const bool is_textbook =
      deterministic && spaces.kind == Spaces::Kind::finite && spaces.states <= 16;

  if (!chosen.initial_q) {
    const bool hopeful = explores_freely && !is_textbook;
    chosen.initial_q = hopeful ? value_ceiling(traits, *chosen.gamma).value_or(0) : 0;
  }
  if (chosen.alpha.value_or(Alpha()) == Alpha() && deterministic && chosen.algo != Algo::sarsa) {
    chosen.alpha = 1;
  }
  if (explores_freely) {
    if (stays_optimistic(chosen, traits) && !is_textbook) {
      chosen.explore = Explore::automatic;
    } else {
      const bool covers = deterministic && !is_among(chosen, on_policy) && is_textbook;
      chosen.explore = covers ? Explore::random : Explore::epsilon;
    }
  }
  if (chosen.explore == Explore::epsilon && !chosen.epsilon) {
    chosen.epsilon = is_among(chosen, on_policy) || chosen.bins ? 0.1 : 0.3;
  }
  // Many lanes keep the processor busy. But they would blur a count of episodes, waste costly
  // steps, and all add their traces to the same values at once, which overshoots.
  const bool plays_alone =
      is_textbook || traits.costly || chosen.episodes || is_among(chosen, many_updates_a_step);
  if (!chosen.envs) chosen.envs = plays_alone ? 1 : 64;
  // Bins hide part of the state, so the policy can get worse as well as better, like a network's.
  if (!chosen.eval_every) chosen.eval_every = chosen.bins ? 100'000 : 0;
  return with_defaults(std::move(chosen));
}

}  // namespace qlearn::tabular
