#include <stdexcept>

#include "fuzz.hpp"
#include "rules/row.hpp"
#include "worlds/readers.hpp"

namespace qlearn::fuzz {
namespace {

/// A world that was accepted must be sound enough to play.
void play(const WorldSpec& spec) try {
  spec.spaces.check();
  const auto world = spec.open(1, 0);
  Outcomes outcomes(spec.spaces, 1);
  const std::vector<float> equal(spec.spaces.actions);
  for (int step = 0; step < 8; ++step) {
    if (step == 0 || outcomes.ends[0] != End::none) world->reset(0, outcomes.next);
    const Action action = rules::best_action({equal}, outcomes.next.mask(0));
    world->step({&action, 1}, outcomes);
    spec.spaces.check(outcomes.next[0]);
  }
} catch (const InputError& error) {
  throw std::logic_error(error.what());
}

}  // namespace

void maze(std::string_view input) {
  const Settings given = take_settings(input);
  play(worlds::read_maze(input, "input", given));
}

void grid(std::string_view input) {
  const Settings given = take_settings(input);
  play(worlds::read_grid(input, "input", given));
}

void mdp(std::string_view input) {
  const Settings given = take_settings(input);
  play(worlds::read_table(input, "input", given));
}

}  // namespace qlearn::fuzz
