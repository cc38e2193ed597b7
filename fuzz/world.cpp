#include <stdexcept>

#include "fuzz.hpp"
#include "rules/row.hpp"
#include "worlds/readers.hpp"

using namespace qlearn;

namespace {

/// A first line such as `!goal=1,2` is a setting.
Settings take_settings(std::string_view& input) {
  Settings settings;
  while (input.starts_with('!') && input.find('\n') != std::string_view::npos) {
    const std::string_view line = input.substr(1, input.find('\n') - 1);
    input.remove_prefix(line.size() + 2);
    const std::string_view name = line.substr(0, line.find('='));
    // A start may name a file, and no file is to be read here.
    if (name == "start" && line.find_first_of("./") != std::string_view::npos) continue;
    settings.set(name, line.substr(name.size() + (name == line ? 0 : 1)));
  }
  return settings;
}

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

void fuzz(std::string_view input) {
  const Settings settings = take_settings(input);
  play(worlds::READER(input, "input", settings));
}
