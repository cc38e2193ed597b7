#pragma once

#include <string>
#include <string_view>

#include <fmt/format.h>

#include "plan/plan.hpp"
#include "qlearn/settings.hpp"
#include "qlearn/world.hpp"

namespace qlearn::worlds {

/// Where an action leads, as in "0.5 to B pays 0; 0.5 to G pays 1 and ends". Empty if not allowed.
inline std::string outcomes_of(const WorldSpec& spec, std::string_view state, Action action) {
  std::string text;
  for (const auto& outcome : spec.model->outcomes(spec.spaces.find_state(state).value(), action)) {
    text += fmt::format("{}{:.4g} to {} pays {}{}", text.empty() ? "" : "; ", outcome.probability,
                        spec.spaces.state_label(outcome.next), outcome.reward,
                        outcome.terminated ? " and ends" : "");
  }
  return text;
}

/// As in "A 0.5; B 0.5".
inline std::string starts_of(const WorldSpec& spec) {
  std::string text;
  for (const auto& start : spec.model->starts()) {
    text += fmt::format("{}{} {:.4g}", text.empty() ? "" : "; ",
                        spec.spaces.state_label(start.state), start.probability);
  }
  return text;
}

/// The whole model, for comparing two worlds.
inline std::string describe(const WorldSpec& spec) {
  std::string text = fmt::format("gamma {}, from {}\n", spec.traits.gamma, starts_of(spec));
  for (State state = 0; state < spec.spaces.states; ++state) {
    const std::string label = spec.spaces.state_label(state);
    for (Action action = 0; action < spec.spaces.actions; ++action) {
      text += fmt::format("{} {}: {}\n", label, spec.spaces.action_label(action),
                          outcomes_of(spec, label, action));
    }
  }
  return text;
}

inline double optimal_value(const WorldSpec& spec) {
  return plan::solve(*spec.model, spec.spaces, spec.traits.gamma).start_value;
}

}  // namespace qlearn::worlds
