#include "deep/deep.hpp"

#include <cmath>
#include <utility>

#include "core/fields.hpp"
#include "core/text.hpp"
#include "deep/dqn.hpp"
#include "deep/pqn.hpp"

namespace qlearn::deep {
namespace {

constexpr Schedule usual_epsilon(1, 0.05, 10'000);
constexpr std::int64_t usual_eval_every = 2'500;

/// Returns over several steps learn faster, but they value the exploring that happens within them.
/// That is harmless only where there is little of it.
bool explores_little(const Settings& settings) {
  const auto explorer = rules::Explorer::from(settings);
  return !explorer.is_boltzmann() && explorer.epsilon.to <= 0.1;
}

Settings usual_for_dqn(const Settings& given) {
  return {.envs = 1,
          .target_every = given.tau.value_or(1) < 1 ? 1 : 250,
          .n_step = explores_little(with_defaults(given)) ? 3 : 1};
}

Settings usual_for_pqn(const Settings& given) {
  if (given.train_every == 0) {
    refuse("pqn keeps no replay to learn from later, so train_every cannot be 0. Use algo dqn");
  }
  const std::int64_t envs = given.envs.value_or(16);
  return {.envs = envs,
          .trace_decay = explores_little(with_defaults(given)) ? 0.8 : 0,
          .train_every = 16,
          .buffer_size = 32 * envs};
}

/// The number with all but its first digit set to zero.
std::int64_t round_down(double count) {
  const double unit = std::pow(10, std::floor(std::log10(count)));
  return std::llround(std::floor(count / unit) * unit);
}

void check_memory(const Spaces& spaces, const Settings& chosen) {
  constexpr double gigabyte = 1e9;
  const auto at_hand = static_cast<double>(memory_at_hand());
  const double record = static_cast<double>(nn::RecordLayout(spaces).bytes) +
                        (chosen.algo == Algo::pqn ? Pqn::bytes_a_transition : 0) +
                        (chosen.prioritized == true ? Priorities::bytes_a_slot : 0);
  const double network = NetworkLearner::bytes_without_transitions(spaces, chosen);
  // A suggestion leaves half of what is free to the rest of the program.
  const double records_that_fit = (at_hand - network) / 2 / record;

  if (records_that_fit < 1) {
    Settings smaller = chosen;
    const auto too_large = [&] {
      return NetworkLearner::bytes_without_transitions(spaces, smaller) > at_hand / 2;
    };
    for (int limit = 8192; limit >= 1 && too_large(); limit /= 2) {
      for (int& width : *smaller.hidden) width = std::min(width, limit);
      smaller.batch_size = std::min<std::int64_t>(*smaller.batch_size, limit);
    }
    refuse("this network needs {:.1f} GB to learn, and {:.1f} GB are at hand. {}",
           network / gigabyte, at_hand / gigabyte,
           too_large() ? "Use smaller observations, or lower envs or n_step"
                       : fmt::format("hidden {} with batch_size {} would fit",
                                     fmt::join(*smaller.hidden, ","), *smaller.batch_size));
  }
  if (const double replay = record * *chosen.buffer_size; network + replay > at_hand) {
    refuse("buffer_size {} needs {:.1f} GB, and {:.1f} GB are at hand. buffer_size {} would fit",
           with_commas(*chosen.buffer_size), replay / gigabyte, (at_hand - network) / gigabyte,
           round_down(records_that_fit));
  }
}

}  // namespace

Settings choose_settings(Settings given, const Spaces& spaces, const Traits& /*traits*/) {
  if (given.explore == Explore::ucb) {
    refuse("explore ucb counts visits to states, which needs a table. Use epsilon or boltzmann");
  }
  if (!given.explore || given.explore == Explore::automatic) {
    given.explore = given.noisy == true && !given.epsilon ? Explore::greedy : Explore::epsilon;
  }
  if (given.explore == Explore::epsilon && !given.epsilon) given.epsilon = usual_epsilon;

  const Settings usual = given.algo == Algo::pqn ? usual_for_pqn(given) : usual_for_dqn(given);
  Settings chosen = with_defaults(overlay(usual, given));
  if (!chosen.eval_every) chosen.eval_every = usual_eval_every;
  check_memory(spaces, chosen);
  return chosen;
}

std::unique_ptr<Learner> make_learner(const Spaces& spaces, const Settings& chosen, int lanes) {
  if (chosen.algo == Algo::pqn) return std::make_unique<Pqn>(spaces, chosen, lanes);
  return std::make_unique<Dqn>(spaces, chosen, lanes);
}

std::unique_ptr<Learner> make_evaluator(const Spaces& spaces, Settings chosen, int lanes,
                                        std::shared_ptr<const Policy> policy) {
  chosen.n_step = 1;
  chosen.cql = 0;
  chosen.munchausen = false;
  chosen.loss = Loss::squared;  // A value is a mean.
  chosen.double_q = false;      // There is no choice left to make, so this only saves time.
  return std::make_unique<Dqn>(spaces, chosen, lanes, std::move(policy));
}

}  // namespace qlearn::deep
