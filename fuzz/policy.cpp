#include <stdexcept>
#include <vector>

#include "fuzz.hpp"
#include "run/policy_file.hpp"

namespace qlearn::fuzz {

/// A policy that was accepted must answer at both ends of its spaces.
void policy(std::string_view input) {
  const std::string file = resealed(input);
  const auto policy = run::parse_policy(std::as_bytes(std::span(file)), "input");
  const Spaces& spaces = policy->spaces();
  std::vector<float> q(spaces.actions);
  for (const bool is_last : {false, true}) {
    const State state = is_last ? spaces.states - 1 : 0;
    const std::vector<float> values(spaces.size, is_last ? 3e38F : -1.0F);
    const Observation observation = spaces.size > 0 ? Observation(values) : Observation(state);
    policy->q_values(observation, q);
    policy->knows(observation);
    const Action action = policy->act(observation);
    if (action < 0 || action >= spaces.actions) throw std::logic_error("no such action");
    spaces.action_label(action);
    if (spaces.size == 0) spaces.find_state(spaces.state_label(state));
  }
}

}  // namespace qlearn::fuzz
