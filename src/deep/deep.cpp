#include "deep/deep.hpp"

#include <cmath>
#include <utility>

#include "core/fields.hpp"
#include "core/text.hpp"
#include "deep/dqn.hpp"

namespace qlearn::deep {
namespace {

constexpr Schedule usual_epsilon(1, 0.05, 10'000);
constexpr std::int64_t usual_eval_every = 2'500;

/// Returns over several steps learn faster, but they value the exploring that happens within them.
/// That is harmless only where there is little of it.
std::int64_t usual_n_step(const Settings& settings) {
  const auto explorer = rules::Explorer::from(settings);
  return !explorer.is_boltzmann() && explorer.epsilon.to <= 0.1 ? 3 : 1;
}

/// The number with all but its first digit set to zero.
std::int64_t round_down(double count) {
  const double unit = std::pow(10, std::floor(std::log10(count)));
  return std::llround(std::floor(count / unit) * unit);
}

void check_memory(const Spaces& spaces, const Settings& chosen) {
  constexpr double gigabyte = 1e9;
  const auto at_hand = static_cast<double>(memory_at_hand());
  const auto record = static_cast<double>(nn::RecordLayout(spaces).bytes);
  const double network = Dqn::bytes_without_replay(spaces, chosen);
  // A suggestion leaves half of what is free to the rest of the program.
  const double records_that_fit = (at_hand - network) / 2 / record;

  if (records_that_fit < 1) {
    Settings smaller = chosen;
    const auto too_large = [&] { return Dqn::bytes_without_replay(spaces, smaller) > at_hand / 2; };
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
  if (!given.explore || given.explore == Explore::automatic) given.explore = Explore::epsilon;
  if (given.explore == Explore::epsilon && !given.epsilon) given.epsilon = usual_epsilon;

  Settings chosen = with_defaults(std::move(given));
  if (!chosen.n_step) chosen.n_step = usual_n_step(chosen);
  if (!chosen.envs) chosen.envs = 1;
  if (!chosen.eval_every) chosen.eval_every = usual_eval_every;
  check_memory(spaces, chosen);
  return chosen;
}

std::unique_ptr<Learner> make_learner(const Spaces& spaces, const Settings& chosen, int lanes) {
  return std::make_unique<Dqn>(spaces, chosen, lanes);
}

std::unique_ptr<Learner> make_evaluator(const Spaces& spaces, Settings chosen, int lanes,
                                        std::shared_ptr<const Policy> policy) {
  chosen.n_step = 1;
  chosen.cql = 0;
  chosen.double_q = false;  // There is no choice left to make, so this only saves time.
  return std::make_unique<Dqn>(spaces, chosen, lanes, std::move(policy));
}

}  // namespace qlearn::deep
